"""Background work as rows. A row is the truth, and a Celery message is only a wake-up."""
