"""Scores, compares and tunes models."""
