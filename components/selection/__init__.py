"""The Selection panel, which stands on Explore, Compare and Clusters."""
