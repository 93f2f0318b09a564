"""The Explore page: one run, live."""
