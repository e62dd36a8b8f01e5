"""Contentious terms: glossaries of them, and where they occur. A glossary never words anything."""
