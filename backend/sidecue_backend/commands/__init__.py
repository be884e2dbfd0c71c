"""What each command does. The command line imports one only when it runs."""
