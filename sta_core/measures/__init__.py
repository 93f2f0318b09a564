"""Numbers that describe a trained map."""
