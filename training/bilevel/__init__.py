"""Two-tone pages and dirt, for the speck network and the flip network."""
