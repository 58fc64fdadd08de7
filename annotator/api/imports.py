"""Uploads of a knowledge base and documents."""

from typing import Any, get_args

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.errors import TooLarge
from annotator.api.jobs import StartedSerializer, started
from annotator.corpus import services as corpus
from annotator.jobs import services
from annotator.jobs.models import Kind
from modeling.records import Role


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class DocumentsUploadSerializer(UploadSerializer):
    role = serializers.ChoiceField(get_args(Role), required=False, help_text="For documents that state none.")


class UploadView(APIView):
    parser_classes = [MultiPartParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Before authentication, whose CSRF check reads the body.
        if int(request.META.get("CONTENT_LENGTH") or 0) > settings.MAX_UPLOAD_BYTES:
            raise TooLarge(f"An upload can be at most {settings.MAX_UPLOAD_BYTES // 2**20} MB.")
        super().initial(request, *args, **kwargs)


class KnowledgeBaseView(UploadView):
    @extend_schema(request=UploadSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Imports the knowledge base, or replaces it if every id in use still exists."""
        project = admin_project(request, project_id)
        body = UploadSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        file = body.validated_data["file"]
        return started(services.enqueue_import(Kind.IMPORT_KB, project, file, name=file.name))


class DocumentsView(UploadView):
    @extend_schema(request=DocumentsUploadSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Adds documents. A project's imports run in the order in which they were posted."""
        project = admin_project(request, project_id)
        body = DocumentsUploadSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        return started(
            corpus.start_import(project, name=body.validated_data["file"].name, **body.validated_data)
        )
