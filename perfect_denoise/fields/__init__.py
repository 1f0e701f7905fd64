"""A page in, a Model out."""
