"""The σ estimator: one network for tiles of the valid area, and one for an overview of it."""
