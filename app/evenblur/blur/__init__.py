"""Blur measures, the σ estimator, the valid area and the equalizer."""
