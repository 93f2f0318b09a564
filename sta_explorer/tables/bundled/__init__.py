"""The data sets that come with the product, and their files."""
