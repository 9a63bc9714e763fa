"""Live 1v1 rounds on a server."""
