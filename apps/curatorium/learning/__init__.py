"""Evidence from the catalogue and from people's corrections."""
