"""The server's metrics and its own log. Neither leaves the machine unless it is scraped."""
