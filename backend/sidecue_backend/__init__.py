"""The server, its sessions and the command line."""

from sidecue_accessibility import _aliases

_aliases.install()
