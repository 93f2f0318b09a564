"""The Data page: preparing a table, and applying a saved map to one."""
