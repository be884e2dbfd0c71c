"""Brilliant Labs Halo. It needs the halo extra."""
