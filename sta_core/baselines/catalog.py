"""The methods, and the limits of each."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Literal

from sta_core.baselines.fitted import Fit


@dataclass(frozen=True)
class Method:
    """A way to draw rows.

    Attributes:
        source: `module:function` in this package, imported on first use.
        needs_labels: whether it has nothing to learn from without two classes.
        most_rows: it learns from a sample of this many training rows; None for all.
        places: "all" rows, a "sample" of held-out rows beside those it learnt from, or "none" new.
        extra: the optional module that it needs, which is also the name of the package's extra.
    """

    title: str
    source: str
    uses_labels: bool = False
    needs_labels: bool = False
    on_grid: bool = False
    most_rows: int | None = None
    places: Literal["all", "sample", "none"] = "all"
    extra: str | None = None

    @property
    def available(self) -> bool:
        return self.extra is None or find_spec(self.extra) is not None

    def load(self) -> Fit:
        module, function = self.source.split(":")
        fit: Fit = getattr(import_module(f"sta_core.baselines.{module}"), function)
        return fit


METHODS: dict[str, Method] = {
    "sta": Method("STA", "grids:sta", uses_labels=True, on_grid=True),
    "som": Method("Kohonen SOM", "grids:som", on_grid=True),
    "tsne": Method("t-SNE", "scikit:tsne", most_rows=3_000, places="none"),
    "mlp-encoder": Method("MLP encoder", "mlp:encoder"),
    "mlp-classifier": Method(
        "MLP classifier", "mlp:classifier", uses_labels=True, needs_labels=True
    ),
    "pca": Method("PCA", "scikit:pca"),
    "isomap": Method("Isomap", "scikit:isomap", most_rows=2_500, places="sample"),
    "lle": Method("LLE", "scikit:lle", most_rows=2_500, places="sample"),
    "nca": Method("NCA", "scikit:nca", uses_labels=True, needs_labels=True, most_rows=2_000),
    # Past 4,096 rows UMAP compiles an approximate search, which alone takes half a minute.
    "umap": Method("UMAP", "umaps:plain", most_rows=4_000, places="sample", extra="umap"),
    "umap-supervised": Method(
        "Supervised UMAP",
        "umaps:supervised",
        uses_labels=True,
        needs_labels=True,
        most_rows=4_000,
        places="sample",
        extra="umap",
    ),
}
