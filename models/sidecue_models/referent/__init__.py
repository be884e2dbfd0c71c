"""The vision-language model that says whom a speaker means."""
