"""The jobs that study a project's linker: label checks, explanations and comparisons. Admins only."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.jobs import JobSerializer, StartedSerializer, started
from annotator.api.validation import validated
from annotator.training import checks, comparisons, explanations
from modeling.settings import MODELS, STRATEGIES

LARGEST_COMPARED_BUDGET = 2000
MOST_SEEDS = 5


class LabelCheckSerializer(serializers.Serializer):
    labels = serializers.IntegerField(help_text="How many the last check predicted.")
    checked_at = serializers.DateTimeField(allow_null=True)
    first_check = serializers.IntegerField(help_text="The labels at which checks begin by themselves.")
    suspects = serializers.IntegerField(help_text="Suspect labels that wait in the review queue.")
    job = JobSerializer(allow_null=True)


class LabelCheckView(APIView):
    serializer_class = LabelCheckSerializer

    def get(self, request: Request, project_id: int) -> Response:
        found = checks.summary(admin_project(request, project_id))
        return Response(LabelCheckSerializer(found, context={"request": request}).data)

    @extend_schema(request=None, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Predicts each training label without it, to suggest a threshold and to queue suspect labels."""
        return started(checks.start(admin_project(request, project_id)))


class ExplainSerializer(serializers.Serializer):
    document = serializers.CharField(required=False, trim_whitespace=False)
    start = serializers.IntegerField(required=False, min_value=0)
    end = serializers.IntegerField(required=False, min_value=0)
    text = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=200,
        help_text="Without a place, a random mention of the pool that holds this text.",
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if 0 < len(fields.keys() & {"document", "start", "end"}) < 3:
            raise serializers.ValidationError("Give all of document, start and end, or none of them.")
        return fields


class ExplanationsView(APIView):
    @extend_schema(request=ExplainSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """The finished job's `result` takes the live linker's scores for one mention apart."""
        project = admin_project(request, project_id)
        body = validated(ExplainSerializer, request.data)
        return started(explanations.start(project, **body))


class CompareSerializer(serializers.Serializer):
    models = serializers.ListField(
        child=serializers.ChoiceField(MODELS), default=[MODELS[0]], allow_empty=False
    )
    strategies = serializers.ListField(
        child=serializers.ChoiceField(STRATEGIES), default=["auto", "random"], allow_empty=False
    )
    budget = serializers.IntegerField(default=200, min_value=10, max_value=LARGEST_COMPARED_BUDGET)
    seeds = serializers.IntegerField(default=2, min_value=1, max_value=MOST_SEEDS)


class ComparedPointSerializer(serializers.Serializer):
    labels = serializers.IntegerField()
    n = serializers.IntegerField()
    accuracy = serializers.FloatField(help_text="Overall. This and its 95% interval are means over seeds.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    worst_seed = serializers.FloatField()
    best_seed = serializers.FloatField()


class ComparedCurveSerializer(serializers.Serializer):
    model = serializers.CharField()
    strategy = serializers.CharField()
    seeds = serializers.IntegerField()
    points = ComparedPointSerializer(many=True)


class ComparisonSerializer(serializers.Serializer):
    obstacle = serializers.CharField(allow_null=True, help_text="Why none can be started.")
    job = JobSerializer(allow_null=True)
    curves = ComparedCurveSerializer(many=True)


class ComparisonView(APIView):
    serializer_class = ComparisonSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The last comparison, as far as it has come."""
        found = comparisons.newest(admin_project(request, project_id))
        return Response(ComparisonSerializer(found, context={"request": request}).data)

    @extend_schema(request=CompareSerializer, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Simulates labelling with each strategy and model, on a pool that was imported fully labelled."""
        project = admin_project(request, project_id)
        body = validated(CompareSerializer, request.data)
        return started(comparisons.start(project, **body))
