"""Makes the shipped weights: draws pages, damages them, trains and exports."""
