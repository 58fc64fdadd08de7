"""Addresses under a project of what concerns its models."""

from django.urls import path

from annotator.api import insights, studies, training

project_patterns = [
    path("curve/", training.CurveView.as_view()),
    path("versions/", training.VersionsView.as_view()),
    path("versions/<int:number>/predictions/", training.PredictionsView.as_view()),
    path("models/", training.ModelsView.as_view()),
    path("fine-tuning/", training.FineTuningView.as_view()),
    path("forecast/", insights.ForecastView.as_view()),
    path("thresholds/", insights.ThresholdsView.as_view()),
    path("errors/", insights.ErrorsView.as_view()),
    path("label-check/", studies.LabelCheckView.as_view()),
    path("explanations/", studies.ExplanationsView.as_view(), name="explanations"),
    path("comparison/", studies.ComparisonView.as_view()),
]
