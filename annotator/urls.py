from django.urls import include, path, re_path

from annotator import health
from annotator.api.unknown import unknown_call

urlpatterns = [
    path("healthz", health.health, name="health"),
    path("readyz", health.readiness, name="readiness"),
    path("api/v1/", include("annotator.api.urls")),
    re_path("^api/", unknown_call),
    path("", include("annotator.web.urls")),
]
