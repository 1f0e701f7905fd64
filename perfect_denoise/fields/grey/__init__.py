"""Fields for grey and colour pages."""
