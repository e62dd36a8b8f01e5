"""Source communities: their own pages, their suggestions, and the pages on which admins set them up."""
