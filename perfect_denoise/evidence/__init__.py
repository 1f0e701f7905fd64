"""Pixels in, a fitted model out."""
