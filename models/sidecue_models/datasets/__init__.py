"""Labelled conversations from each source, read into one sample type."""
