"""Fields for 1-bit pages: flips and specks."""
