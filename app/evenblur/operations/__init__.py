"""Score, equalize, classify and mask: the one implementation behind every front end."""
