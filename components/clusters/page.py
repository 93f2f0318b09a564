"""The Clusters page's studies, and the fields beside them."""

from sta_explorer.components.clusters.comparison import COMPARISON
from sta_explorer.components.clusters.regions import REGIONS
from sta_explorer.components.shared.study import Field
from sta_explorer.components.shared.widgets import term
from sta_explorer.service.results.cluster_reports import METHOD_TITLES
from sta_explorer.service.results.run_view import MOST_CLUSTERS

_COUNTS = {"auto": "auto"} | {str(k): str(k) for k in range(2, MOST_CLUSTERS + 1)}
_TABLES = {"descriptions": "Descriptions", "counts": "Class by cluster", "f": "F table"}

FIELDS = {
    "k": Field(term("k"), _COUNTS, "auto"),
    "cut": Field("Cut by", METHOD_TITLES, "kmeans"),
    "table": Field("Beside the map", _TABLES, "descriptions"),
}
STUDIES = {"regions": REGIONS, "clusterers": COMPARISON}
