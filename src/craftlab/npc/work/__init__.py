"""What the tools for work are made of."""
