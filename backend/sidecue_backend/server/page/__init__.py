"""The wearer's browser page. Its files are served as they are written."""
