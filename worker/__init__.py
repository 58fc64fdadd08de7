"""The Celery app and its jobs: read through annotator, compute in modeling, write through annotator."""

import os

import django

# Celery imports this package first in each process that it spawns, before any module that needs the models.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
django.setup()
