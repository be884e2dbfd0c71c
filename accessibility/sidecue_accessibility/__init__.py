"""The wearer's settings; when they are cued, in which words, and how it looks. Pure: no I/O."""
