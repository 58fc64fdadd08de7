"""Records and arrays in, records and arrays out: no Django and no Celery."""
