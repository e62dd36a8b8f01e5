"""Exports: one small writer per format."""
