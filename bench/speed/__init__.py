"""Curatorium beside Label Studio, and beside itself with ten times the data. See docs/figures.md#speed."""
