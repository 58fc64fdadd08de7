"""Finding the entities that a mention could name."""
