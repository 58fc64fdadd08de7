"""A project's knowledge base and its search index."""
