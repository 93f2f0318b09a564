"""Ahmad and Vrusias's comparison: clusters of a map's units against clusters of the rows."""

from sta_core.clusterers.comparison import FAMILIES, compare_clusterers
from sta_core.clusterers.trial import Score

__all__ = ["FAMILIES", "Score", "compare_clusterers"]
