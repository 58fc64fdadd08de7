"""Addresses under a project of what brings data in."""

from django.urls import path

from annotator.api import detection, imports, removed

project_patterns = [
    path("kb/", imports.KnowledgeBaseView.as_view()),
    path("documents/", imports.DocumentsView.as_view()),
    path("uploads/", imports.StagedFilesView.as_view()),
    path("uploads/<int:upload_id>/", imports.StagedFileView.as_view()),
    path("uploads/<int:upload_id>/preview/", imports.PreviewView.as_view()),
    path("uploads/<int:upload_id>/import/", imports.StagedImportView.as_view()),
    path("detection/", detection.DetectionView.as_view()),
    path("removed/", removed.RemovedEntitiesView.as_view()),
    path("removed/<int:removed_id>/", removed.RemovedEntityView.as_view()),
]
