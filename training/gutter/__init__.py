"""Where the pages of an open book meet."""
