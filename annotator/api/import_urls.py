"""Addresses under a project of what brings data in."""

from django.urls import path

from annotator.api import imports

project_patterns = [
    path("kb/", imports.KnowledgeBaseView.as_view()),
    path("documents/", imports.DocumentsView.as_view()),
]
