"""Fitting and checking the adapter of the referent model."""
