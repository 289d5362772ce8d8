"""Training the blur network. Only this package needs PyTorch."""
