"""Grey and colour pages, and the loss for the network that reads them."""
