"""Choosing objects by words and facets, and an object's history."""
