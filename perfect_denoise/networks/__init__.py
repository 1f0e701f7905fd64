"""Small networks that learn from the page in hand."""
