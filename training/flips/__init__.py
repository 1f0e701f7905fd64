"""Trains the flip network."""
