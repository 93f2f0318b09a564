"""The state folder: its database, its files and its quota."""
