"""The one way to train a network: simulate examples, fit in PyTorch, and export to ONNX."""
