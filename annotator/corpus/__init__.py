"""A project's documents, with their mentions and imported labels."""
