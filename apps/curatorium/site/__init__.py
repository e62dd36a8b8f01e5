"""Settings, URLs, the command line, and the pages that span apps."""
