"""How often a run was right, overall and in each slice."""
