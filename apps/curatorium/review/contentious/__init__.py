"""Deciding about contentious terms: the queue, and what people have kept."""
