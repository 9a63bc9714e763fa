"""`doctor` and `server check`: what works, what does not, and the remedy."""
