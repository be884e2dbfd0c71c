"""Fitting the adapter of the referent model."""
