"""Versioned models on disk."""
