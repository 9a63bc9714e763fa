"""Finding and gathering blocks."""
