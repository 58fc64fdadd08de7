"""Jobs: their state, their files, and stopping or repeating them."""

from typing import Any

from django.http import FileResponse, Http404
from django.urls import reverse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import storage
from annotator.api.access import admin_job, admin_project, caller
from annotator.api.validation import validated
from annotator.jobs import services
from annotator.jobs.models import Job, Kind, State
from annotator.projects.errors import Conflict

LISTED_JOBS = 500


class JobSerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="get_kind_display")
    name = serializers.CharField(source="arguments.name", allow_null=True, help_text="An import's file.")
    state = serializers.ChoiceField(State.choices, source="shown_state")
    error = serializers.CharField(allow_null=True)
    result = serializers.JSONField(allow_null=True)
    retryable = serializers.BooleanField()
    download = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = (
            *("id", "kind", "title", "name", "state", "progress", "step", "error", "result"),
            *("retryable", "download", "created_at", "started_at", "finished_at"),
        )

    def get_download(self, job: Job) -> str | None:
        if not job.output:
            return None
        return self.context["request"].build_absolute_uri(reverse("api:download", args=[job.pk]))


class StartedSerializer(serializers.Serializer):
    job = serializers.IntegerField()


def started(job: Job) -> Response:
    return Response({"job": job.pk}, status=202)


def _job(request: Request, job_id: int) -> Job:
    """The import of an archive has no project until it succeeds, and until then is the site admins'."""
    homeless = Job.objects.filter(pk=job_id, kind=Kind.IMPORT_PROJECT, project=None)
    return (homeless.first() if caller(request).is_superuser else None) or admin_job(request, job_id)


def _render(request: Request, job: Job) -> Response:
    job.refresh_from_db()
    return Response(JobSerializer(job, context={"request": request}).data)


class JobFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices, required=False)


class JobsView(APIView):
    @extend_schema(parameters=[JobFilterSerializer], responses=JobSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's last 500 jobs, newest first."""
        project = admin_project(request, project_id)
        query = validated(JobFilterSerializer, request.query_params)
        jobs = project.jobs.filter(parent=None, **query).order_by("-id")[:LISTED_JOBS]
        return Response(JobSerializer(jobs, many=True, context={"request": request}).data)


class JobView(APIView):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        return _render(request, _job(request, job_id))


class RetryView(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        job = _job(request, job_id)
        services.retry(job)
        return _render(request, job)


class CancelView(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        job = _job(request, job_id)
        services.cancel(job)
        return _render(request, job)


class DownloadView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Whatever the client accepts, it gets the file."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, job_id: int) -> FileResponse:
        job = _job(request, job_id)
        if not job.output:
            raise Http404("This job has no file to download.")
        try:
            file = storage.open_checked(job.output)
        except storage.Damaged as error:
            raise Conflict(f"{error} Export it again.") from error
        name = f"{slugify(str(job.project))[:60] or 'project'}-{storage.title_of(job.output)}"
        return FileResponse(file, as_attachment=True, filename=name)
