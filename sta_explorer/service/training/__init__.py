"""The work itself: preparing rows, training in slices, frames and analyses."""
