"""A field's distinct values in a collection: replacing, merging and linking them, for all objects at once."""
