"""A page and its diagnosis in, a field out: one module for each kind of noise."""
