"""A model in, draws out. Nothing here knows of images or noise."""
