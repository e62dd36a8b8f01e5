"""House style in plain Python: rules, and how they are drawn from corrections."""
