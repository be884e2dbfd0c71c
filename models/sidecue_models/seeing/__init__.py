"""From camera frames to tracked faces."""
