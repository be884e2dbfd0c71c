"""The wire protocol, a Python client, and sources of sound and pictures."""
