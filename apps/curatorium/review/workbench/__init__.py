"""Where a model answers pairs, and annotators correct them."""
