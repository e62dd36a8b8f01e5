"""Model engines. Each is imported only when it is opened."""
