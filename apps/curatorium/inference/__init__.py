"""Asks models, and records and judges their answers."""
