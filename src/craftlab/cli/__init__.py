"""The command line: parse arguments, wire parts, print. Each command imports what it needs when it runs."""
