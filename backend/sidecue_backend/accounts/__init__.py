"""Who may use this server, and what each of them may read."""
