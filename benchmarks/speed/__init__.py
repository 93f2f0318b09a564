"""Time the product beside its peers, as ratios within one run."""
