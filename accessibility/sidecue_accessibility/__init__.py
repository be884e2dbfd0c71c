"""When the wearer is cued, and in which words. Pure: no I/O, no clock, no models."""
