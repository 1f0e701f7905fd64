"""Pages, dirt, flips and the loss for the network for 1-bit pages."""
