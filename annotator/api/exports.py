"""Exports of the labels and the linker."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.jobs import StartedSerializer, started
from annotator.training.services import start_export


class ExportSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["linker", "labels"])
    include_encoder = serializers.BooleanField(default=True)


class ExportsView(APIView):
    @extend_schema(request=ExportSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """The finished job has a `download` address. A linker is first trained on every answer so far."""
        project = admin_project(request, project_id)
        body = ExportSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        return started(start_export(project, **body.validated_data))
