"""Pages and probability maps under continuous noise."""
