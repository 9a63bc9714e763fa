"""A typed async client of the Mineflayer process."""
