"""Editions of the rules that guess. A stored table keeps the one that it was first read under."""

RULES = 2


class Since:
    """The edition that brought each guess."""

    GROUPS = 2  # Guessed groups and copies stay on one side, and named groups go by class.
    BLOCKS = 2  # A vector's columns are scaled as one.
    NEIGHBOURING_COLUMNS = 2  # They decide whether `Y` or `donor` is a label.
    LAB_VALUES = 2
    NA_AS_MISSING = 2
    NUMERIC_LABELS = 2
    ONE_SPELLING = 2
