"""Reads museums' files into the catalogue."""
