"""A page in, a diagnosis out."""
