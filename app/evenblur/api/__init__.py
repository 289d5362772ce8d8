"""The HTTP front end: parse, call one operation, present."""
