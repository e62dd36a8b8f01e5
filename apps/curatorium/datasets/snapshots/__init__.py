"""Named, unchanging training sets, kept as files."""
