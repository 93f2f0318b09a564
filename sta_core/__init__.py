"""The Soft-supervised Topological Autoencoder: arrays in, arrays out."""

from typing import TYPE_CHECKING

__all__ = ["STA", "STARegressor"]

if TYPE_CHECKING:
    from sta_core.estimator import STA, STARegressor
else:

    def __getattr__(name):
        # Importing scikit-learn takes about a second, which training alone should not pay.
        if name in __all__:
            from sta_core import estimator

            return getattr(estimator, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
