"""What each column is and is for: kinds, roles, labels and the split."""
