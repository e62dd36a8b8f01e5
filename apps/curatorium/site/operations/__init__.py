"""Looking after a site: backups, checks of its health, and the status page."""
