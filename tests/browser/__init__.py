"""A package, so that these tests can share one server and stop it when they end."""
