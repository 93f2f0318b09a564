"""Regenerate the figures of the papers behind the product, and check their claims."""
