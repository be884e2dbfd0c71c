"""The server, its sessions and the command line.

The names in tests/released/surface.json are public, and aliases.toml keeps those that have moved.
Any other name in this package is internal.
"""

from sidecue_accessibility import _aliases

_aliases.install()
