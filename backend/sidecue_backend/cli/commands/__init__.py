"""Each command, beside its flags. Only the flags are imported until the command runs."""
