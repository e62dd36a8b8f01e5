"""Granting roles and collections, by an admin or by a provider's groups, and reading the audit log."""
