"""Importing CulturalGround, and any other questions and answers in its forms."""

PAIR_IMPORT = "import pairs"  # the kind of its job
