"""The wire protocol, a Python client, and sources of sound and pictures."""

from sidecue_accessibility import _aliases

_aliases.install()
