"""Which files to do, doing one, and running many here or on a cluster."""
