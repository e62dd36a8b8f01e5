"""Snapshots, and exports: one small writer per format."""
