"""Other ways to draw the same rows in two dimensions, scored alike."""

from sta_core.baselines.catalog import METHODS, Method
from sta_core.baselines.embedding import Embedding, embed

__all__ = ["METHODS", "Embedding", "Method", "embed"]
