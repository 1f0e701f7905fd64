"""The network that tells which way up a page is."""
