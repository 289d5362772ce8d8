"""Scans of folders and archives: sources, results and reports."""
