"""Training the σ model on sharp pictures with simulated defects, and fitting `max_blur`."""
