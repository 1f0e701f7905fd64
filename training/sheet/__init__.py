"""The sheet network: thumbnails of pages, on desks and alone."""
