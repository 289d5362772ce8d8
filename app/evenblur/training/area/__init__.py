"""Training the network that finds the field of view and the valid area."""
