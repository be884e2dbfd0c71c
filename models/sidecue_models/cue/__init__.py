"""The decision behind a cue: is this for the wearer, and does it wait for something from them?"""
