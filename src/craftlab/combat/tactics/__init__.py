"""From a snapshot to input: perception, the planners that pick an intent, and the controller that carries it out."""
