"""Measuring the referent model on labelled conversations."""
