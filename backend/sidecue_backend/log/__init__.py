"""The session log: writing it while a session runs, and reading it afterwards."""
