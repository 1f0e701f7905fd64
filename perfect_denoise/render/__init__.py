"""Draws in, a picture out."""
