"""Data sets: bundled files, readers, column roles and preprocessing."""
