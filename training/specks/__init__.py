"""Pages, dirt and the loss for the speck network."""
