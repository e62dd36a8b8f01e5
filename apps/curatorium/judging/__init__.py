"""Verdicts on proposals."""
