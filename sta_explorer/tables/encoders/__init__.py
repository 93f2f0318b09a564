"""From a table's columns to the numbers that a map trains on."""
