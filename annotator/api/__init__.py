"""The REST API: validate, call a service, render."""
