"""One way to find objects by their words, on PostgreSQL and SQLite alike."""
