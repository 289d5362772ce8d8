"""Segmenters and region descriptors."""
