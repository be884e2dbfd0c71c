"""One player per person: voices joined to faces, and whom each one faces."""
