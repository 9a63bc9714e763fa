"""What two or more packages need, each thing in a file named for it."""
