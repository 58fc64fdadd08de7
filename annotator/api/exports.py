"""Taking labels, links, linkers and whole projects out, and bringing a whole project in."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, require_site_admin
from annotator.api.imports import UploadView
from annotator.api.jobs import JobSerializer, StartedSerializer, started
from annotator.api.validation import validated
from annotator.archive import services as archives
from annotator.training import exports
from modeling.settings import ALL_MODELS

LISTED_IMPORTS = 20


class LinkerChoiceSerializer(serializers.Serializer):
    model = serializers.ChoiceField(ALL_MODELS, required=False, help_text="By default the project's.")
    version = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="A stored version, in place of `model`."
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if "model" in fields and "version" in fields:
            raise serializers.ValidationError({"version": "Give a version or a model, not both."})
        return fields


class ExportSerializer(LinkerChoiceSerializer):
    kind = serializers.ChoiceField(list(exports.KINDS))
    format = serializers.ChoiceField(
        exports.FORMATS, default=exports.FORMATS[0], help_text="For `labels` and `links`."
    )
    include_encoder = serializers.BooleanField(default=True, help_text="For `linker`.")


class ExportsView(APIView):
    @extend_schema(request=ExportSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """The finished job has a `download` address.

        Unless a version is named, `linker` and `links` first wait for one trained on every answer so far.
        """
        project = admin_project(request, project_id)
        body = validated(ExportSerializer, request.data)
        return started(exports.start_export(project, **body))


class PastedTextSerializer(LinkerChoiceSerializer):
    text = serializers.CharField(
        max_length=exports.MAX_PASTED,
        trim_whitespace=False,
        error_messages={
            "max_length": f"A text can have at most {exports.MAX_PASTED:,} characters here. "
            "Link a longer one with the exported linker."
        },
    )


class LinkTextView(APIView):
    @extend_schema(request=PastedTextSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Finds and links a text's mentions with the model's newest version. The text is not kept.

        For ten minutes the finished job's `result` has `version`, `model` and `links`, each of them
        `{"start", "end", "entity", "confidence", "candidates"}` with offsets in code points.
        """
        project = admin_project(request, project_id)
        body = validated(PastedTextSerializer, request.data)
        return started(exports.start_linking_text(project, **body))


class ArchiveSerializer(serializers.Serializer):
    file = serializers.FileField()
    same_people = serializers.BooleanField(
        default=False,
        help_text="Gives accounts here the answers and roles of their namesakes in the archive.",
    )
    allow_models = serializers.BooleanField(
        default=False,
        help_text="Lets the server download or open the encoder and detection model that the archive names.",
    )


class ProjectImportsView(UploadView):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_site_admin(request, "import projects")

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The last 20 imports of archives, newest first."""
        jobs = archives.imports()[:LISTED_IMPORTS]
        return Response(JobSerializer(jobs, many=True, context={"request": request}).data)

    @extend_schema(request=ArchiveSerializer, responses={202: StartedSerializer})
    def post(self, request: Request) -> Response:
        """Makes a new project from an exported one. The finished job's `result` has its id as `project`."""
        body = validated(ArchiveSerializer, request.data)
        return started(archives.start_import(name=body["file"].name, **body))
