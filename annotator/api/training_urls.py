"""Addresses under a project of what concerns its models."""

from django.urls import path

from annotator.api import training

project_patterns = [
    path("curve/", training.CurveView.as_view()),
    path("versions/", training.VersionsView.as_view()),
    path("versions/<int:number>/predictions/", training.PredictionsView.as_view()),
]
