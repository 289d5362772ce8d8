"""Fitting the verdict to pictures that a user has labelled keep or retake."""
