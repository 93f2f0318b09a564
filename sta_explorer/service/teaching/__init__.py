"""Lessons, a class's answers, and the view that it follows."""
