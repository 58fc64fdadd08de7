"""The Django project: what is stored, the REST API and the pages. It never imports torch."""
