"""The wearer's settings; when they are cued, in which words, and how it looks. Pure: no I/O."""

from sidecue_accessibility import _aliases

_aliases.install()
