"""Uploads of a knowledge base and documents, imported at once or staged for a preview."""

from contextlib import suppress
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import storage
from annotator.api.access import admin_project
from annotator.api.errors import TooLarge
from annotator.api.jobs import StartedSerializer, started
from annotator.api.reading import ReadingSerializer, job_arguments
from annotator.api.validation import validated
from annotator.corpus import services as corpus
from annotator.corpus import staging
from annotator.corpus.models import StagedFile
from annotator.jobs import services as jobs
from annotator.jobs.models import Kind
from annotator.projects.models import Project

Content = StagedFile.Content


class FilesSerializer(serializers.Serializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="One file, or up to 100 that are read as a folder.",
    )


class ImportSerializer(FilesSerializer, ReadingSerializer):
    pass


class StagingSerializer(FilesSerializer):
    content = serializers.ChoiceField(Content.values)


class StagedFileSerializer(serializers.ModelSerializer):
    content = serializers.ChoiceField(Content.values)

    class Meta:
        model = StagedFile
        fields = ("id", "content", "name", "size", "expires_at")


class UploadView(APIView):
    parser_classes = [MultiPartParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Before authentication, whose CSRF check reads the body. Without a length, Django reads none.
        with suppress(ValueError):
            if int(request.META.get("CONTENT_LENGTH", "")) > settings.MAX_UPLOAD_BYTES:
                raise TooLarge(f"An upload can be at most {settings.MAX_UPLOAD_BYTES // 2**20} MB.")
        super().initial(request, *args, **kwargs)

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, TooManyFilesSent):
            error = TooLarge(f"Zip the files: a call takes at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES}.")
        return super().handle_exception(error)


def _start_import(project: Project, content: str, file: IO[bytes], **arguments: Any) -> Response:
    if content == Content.KB:
        return started(jobs.enqueue_import(Kind.IMPORT_KB, project, file, **arguments))
    return started(corpus.start_import(project, file, **arguments))


def _import_at_once(request: Request, project_id: int, content: str) -> Response:
    project = admin_project(request, project_id)
    body = validated(ImportSerializer, request.data)
    with staging.as_one(body["file"]) as (file, name):
        return _start_import(project, content, file, name=name, **job_arguments(body))


class KnowledgeBaseView(UploadView):
    @extend_schema(request=ImportSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Imports the knowledge base, or a revision of it. Labels follow merged ids."""
        return _import_at_once(request, project_id, Content.KB)


class DocumentsView(UploadView):
    @extend_schema(request=ImportSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Adds documents. A project's imports run in the order in which they were posted."""
        return _import_at_once(request, project_id, Content.DOCUMENTS)


class StagedFilesView(UploadView):
    @extend_schema(responses=StagedFileSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The files that wait to be imported, newest first."""
        waiting = staging.waiting(admin_project(request, project_id))
        return Response(StagedFileSerializer(waiting, many=True).data)

    @extend_schema(request=StagingSerializer, responses={201: StagedFileSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Keeps a file until it is imported, or for a day after its last preview."""
        project = admin_project(request, project_id)
        body = validated(StagingSerializer, request.data)
        with staging.as_one(body["file"]) as (file, name):
            staged = staging.stage(project, file, name=name, content=body["content"])
        return Response(StagedFileSerializer(staged).data, status=201)


def _staged(request: Request, project_id: int, upload_id: int) -> StagedFile:
    return get_object_or_404(staging.waiting(admin_project(request, project_id)), pk=upload_id)


def _arguments(request: Request) -> dict[str, Any]:
    return job_arguments(validated(ReadingSerializer, request.data))


class StagedFileView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, upload_id: int) -> Response:
        staging.discard(_staged(request, project_id, upload_id).project, upload_id)
        return Response(status=204)


class PreviewView(APIView):
    @extend_schema(request=ReadingSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int, upload_id: int) -> Response:
        """The job's result says what an import with these options would find. Nothing is stored."""
        return started(staging.start_preview(_staged(request, project_id, upload_id), **_arguments(request)))


class StagedImportView(APIView):
    @extend_schema(request=ReadingSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int, upload_id: int) -> Response:
        """If the import fails, the file goes on waiting, so that other options can be tried."""
        staged = _staged(request, project_id, upload_id)
        arguments = {"name": staged.name, "upload_id": staged.pk, **_arguments(request)}
        with storage.open_checked(staged.file) as file:
            return _start_import(staged.project, staged.content, file, **arguments)
