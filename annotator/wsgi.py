"""The entry point for WSGI servers."""

import os

from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()
# A host without a worker must also drop its copies of deleted projects' search indexes.
request_finished.connect(import_string("annotator.kb.indexes.after_request"))
