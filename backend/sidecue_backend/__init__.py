"""The server, its sessions and the command line."""
