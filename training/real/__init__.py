"""Openly licensed scans, and labels for their pixels."""
