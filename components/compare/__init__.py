"""The Compare page: what κ does, and whether it is real."""
