"""The σ estimator: tiles spread over the valid area, their features, and a small network."""
