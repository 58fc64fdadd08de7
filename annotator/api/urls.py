from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from annotator.api import jobs, labeling, projects, training_urls

app_name = "api"

project_patterns = [
    path("", projects.ProjectView.as_view()),
    path("status/", projects.StatusView.as_view()),
    path("members/", projects.MembersView.as_view()),
    path("members/<int:user_id>/", projects.MemberView.as_view()),
    path("kb/", jobs.KnowledgeBaseView.as_view()),
    path("documents/", jobs.DocumentsView.as_view()),
    path("exports/", jobs.ExportsView.as_view()),
    path("jobs/", jobs.JobsView.as_view()),
    path("next/", labeling.NextView.as_view()),
    path("undo/", labeling.UndoView.as_view()),
    path("entities/", labeling.EntitiesView.as_view()),
    *training_urls.project_patterns,
]

urlpatterns = [
    path("projects/", projects.ProjectsView.as_view()),
    path("projects/<int:project_id>/", include(project_patterns)),
    path("assignments/<int:assignment_id>/answer/", labeling.AnswerView.as_view()),
    path("jobs/<int:job_id>/", jobs.JobView.as_view()),
    path("jobs/<int:job_id>/retry/", jobs.RetryView.as_view()),
    path("jobs/<int:job_id>/cancel/", jobs.CancelView.as_view()),
    path("jobs/<int:job_id>/download/", jobs.DownloadView.as_view(), name="download"),
    path("tokens/", projects.TokensView.as_view()),
    path("schema/", SpectacularAPIView.as_view()),
]
