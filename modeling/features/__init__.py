"""What the models know about a mention, an entity and the two together."""
