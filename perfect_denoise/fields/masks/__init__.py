"""Fields for masks and probability maps."""
