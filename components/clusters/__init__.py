"""The Clusters page: the regions of a map, and how well clustering methods find classes."""
