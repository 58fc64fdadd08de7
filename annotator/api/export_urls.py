"""Addresses of what takes labels, links and linkers out."""

from django.urls import URLPattern, path

from annotator.api import exports

project_patterns = [
    path("exports/", exports.ExportsView.as_view(), name="exports"),
]
site_patterns: list[URLPattern] = []
