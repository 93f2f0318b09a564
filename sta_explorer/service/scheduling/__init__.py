"""Who wants which run, whose turn it is, and the workers that take turns."""
