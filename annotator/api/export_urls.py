"""Addresses of what takes labels, links, linkers and projects out."""

from django.urls import path

from annotator.api import exports

project_patterns = [
    path("exports/", exports.ExportsView.as_view(), name="exports"),
    path("link-text/", exports.LinkTextView.as_view(), name="link-text"),
]
site_patterns = [path("project-imports/", exports.ProjectImportsView.as_view())]
