"""Texture descriptors."""
