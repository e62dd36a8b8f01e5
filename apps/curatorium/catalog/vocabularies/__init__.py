"""Controlled terms for a field: loaded from a file, or looked up in a reconciliation service."""
