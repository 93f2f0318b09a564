"""The Learn page: guided lessons on the real map."""
