"""Training and evaluating texture models."""
