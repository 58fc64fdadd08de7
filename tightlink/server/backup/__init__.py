"""A whole site in one zip, which restores into either database and either storage."""
