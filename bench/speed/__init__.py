"""See docs/figures.md#speed."""
