"""Selecting entities from Wikidata, with their labels and Commons images."""
