"""The HTML pages: validate, call a service, render."""
