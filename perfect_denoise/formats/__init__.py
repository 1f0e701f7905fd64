"""Pages in from bytes; pages out, atomically."""
