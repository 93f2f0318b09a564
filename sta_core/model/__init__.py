"""The network in use: its grid, its weights, and where it puts rows."""
