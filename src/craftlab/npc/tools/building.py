"""Building from a blueprint."""
