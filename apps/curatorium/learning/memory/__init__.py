"""What the catalogue and its corrections teach the next proposal."""
