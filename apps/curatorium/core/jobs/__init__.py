"""Long work, cut into chunks that workers lease from the database."""
