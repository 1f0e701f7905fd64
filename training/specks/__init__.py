"""Trains the speck network."""
