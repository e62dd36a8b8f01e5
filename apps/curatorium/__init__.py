"""Curatorium: a model proposes, a judge checks, a person decides."""
