"""One session's core, which has no socket and no clock."""
