"""Plain image operations, which know nothing of models or noise."""
