"""Questions and answers about images, and their revisions."""
