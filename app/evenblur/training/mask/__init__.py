"""Training and evaluating mask models."""
