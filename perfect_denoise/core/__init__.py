"""The types, options and errors that every other part shares."""
