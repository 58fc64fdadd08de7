"""A project's choices for finding mentions in raw text."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, check_model_choice
from annotator.api.validation import validated
from annotator.corpus import detection
from modeling.formats.limits import MAX_MENTION_LENGTH

MOST_EXCLUDED = 10_000
MOST_TYPES = 100


class DetectionSerializer(serializers.Serializer):
    aliases = serializers.BooleanField(help_text="Look for the knowledge base's names and aliases.")
    proper_names = serializers.BooleanField(help_text="Lower-case text matches only lower-case aliases.")
    excluded = serializers.ListField(
        child=serializers.CharField(max_length=MAX_MENTION_LENGTH),
        max_length=MOST_EXCLUDED,
        help_text="Strings that are never mentions.",
    )
    model = serializers.CharField(
        max_length=500,
        allow_blank=True,
        help_text="A token-classification model's hub name or folder. Only a site admin can name one.",
    )
    model_types = serializers.ListField(
        child=serializers.CharField(max_length=100), max_length=MOST_TYPES, help_text="All if empty."
    )


class DetectionView(APIView):
    serializer_class = DetectionSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(DetectionSerializer(detection.chosen(admin_project(request, project_id))).data)

    def patch(self, request: Request, project_id: int) -> Response:
        """Applies to later uploads and exports. Mentions that were already found stay."""
        project = admin_project(request, project_id)
        body = validated(DetectionSerializer, request.data, partial=True)
        named = body.get("model")
        check_model_choice(request, "a model", detection.chosen(project).model, named)
        detection.choose(project, body)
        return self.get(request, project_id)
