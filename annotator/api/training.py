"""Model versions and the curve. Admins only: their sample sizes would show an expert what is audit."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.jobs import JobSerializer, StartedSerializer, started
from annotator.api.validation import validated
from annotator.labeling import series
from annotator.labeling.models import ScoredOn
from annotator.training import fine_tuning, versions
from modeling.evaluation.metrics import METRICS


class MetricSerializer(serializers.Serializer):
    metric = serializers.ChoiceField(METRICS, default="overall")


class PointSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="version.number")
    model = serializers.CharField(source="version.model")
    labels = serializers.IntegerField(source="version.labels", help_text="How many labels it trained on.")
    spent = serializers.IntegerField(source="version.spent")
    n = serializers.IntegerField(source="score.n", help_text="How many mentions it was scored on.")
    accuracy = serializers.FloatField(source="score.accuracy", allow_null=True)
    low = serializers.FloatField(source="score.low", allow_null=True)
    high = serializers.FloatField(source="score.high", allow_null=True)


class CurveSerializer(MetricSerializer):
    spent = serializers.IntegerField()
    budget = serializers.IntegerField()
    scored_on = serializers.ChoiceField(ScoredOn.choices)
    points = PointSerializer(many=True)


class CurveView(APIView):
    @extend_schema(parameters=[MetricSerializer], responses=CurveSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Accuracy with its 95% interval for each version of every model in the series, oldest first."""
        project = admin_project(request, project_id)
        query = validated(MetricSerializer, request.query_params)
        metric, current = query["metric"], series.current(project)
        points = versions.curve(project, current, metric) if current else []
        curve = {
            "spent": project.spent,
            "budget": project.budget,
            "metric": metric,
            "scored_on": current.scored_on if current else ScoredOn.NOTHING,
            "points": [{"version": version, "score": score} for version, score in points],
        }
        return Response(CurveSerializer(curve).data)


class VersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="number")
    series = serializers.IntegerField(source="series.number")
    model = serializers.CharField()
    labels = serializers.IntegerField()
    spent = serializers.IntegerField()
    kept = serializers.BooleanField(help_text="Whether its linker can still be exported or used.")
    created_at = serializers.DateTimeField()


class VersionsView(APIView):
    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The versions of every series, oldest first."""
        found = admin_project(request, project_id).versions.select_related("series").order_by("number")
        return Response(VersionSerializer(found, many=True).data)


class PredictionSerializer(serializers.Serializer):
    document = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    entity = serializers.CharField(allow_null=True)
    confidence = serializers.FloatField()


class PredictionsView(APIView):
    @extend_schema(responses=PredictionSerializer(many=True))
    def get(self, request: Request, project_id: int, number: int) -> Response:
        """What the version predicted for the test set or the audit reserve."""
        version = get_object_or_404(admin_project(request, project_id).versions, number=number)
        return Response(PredictionSerializer(versions.predictions_of(version), many=True).data)


class FoldScoreSerializer(serializers.Serializer):
    labels = serializers.IntegerField()
    accuracy = serializers.FloatField(help_text="It compares the models, and does not estimate accuracy.")
    loss = serializers.FloatField()


class NewestVersionSerializer(PointSerializer):
    fold = FoldScoreSerializer(allow_null=True, help_text="On the labels held out of the last fine-tuning.")


class ModelsSerializer(serializers.Serializer):
    recommended = serializers.CharField(allow_null=True, help_text="Chosen on training labels alone.")
    models = NewestVersionSerializer(many=True)


class ModelsView(APIView):
    serializer_class = ModelsSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The newest version of each model with its overall accuracy, and which of them to export."""
        return Response(ModelsSerializer(fine_tuning.models(admin_project(request, project_id))).data)


class FineTuningSerializer(serializers.Serializer):
    obstacle = serializers.CharField(allow_null=True, help_text="Why none can be started.")
    next_milestone = serializers.IntegerField(allow_null=True, help_text="The `spent` that starts one.")
    job = JobSerializer(allow_null=True, help_text="Its `result` has the `losses` so far.")


class FineTuningView(APIView):
    serializer_class = FineTuningSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The fine-tuning that is under way, or else the last."""
        found = fine_tuning.summary(admin_project(request, project_id))
        return Response(FineTuningSerializer(found, context={"request": request}).data)

    @extend_schema(request=None, responses={202: StartedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Fine-tunes on the labels so far, and stores a `refined` and a `combined` version."""
        return started(fine_tuning.start(admin_project(request, project_id)))
