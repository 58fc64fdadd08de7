"""What the stored predictions say: the forecast, thresholds and errors. Admins only, like the curve."""

from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.labeling import PassageSerializer
from annotator.api.validation import validated
from annotator.training import checks, mistakes
from annotator.training.outlook import outlook
from modeling.insight.advice import Verdict
from modeling.insight.errors import ErrorKind
from modeling.settings import ALL_MODELS


class ShareField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        share = super().to_internal_value(data)
        if not 0 < share <= 1:
            raise serializers.ValidationError("Give a fraction above 0 and at most 1, such as 0.85.")
        return share


class EstimateSerializer(serializers.Serializer):
    n = serializers.IntegerField()
    value = serializers.FloatField(source="accuracy", allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class GoalSerializer(serializers.Serializer):
    goal = ShareField(required=False, help_text="An overall accuracy. By default, the next round figure.")


class ShareRangeSerializer(serializers.Serializer):
    likely = serializers.FloatField(help_text="The median; `low` and `high` are the 95% interval.")
    low = serializers.FloatField()
    high = serializers.FloatField()


class CountRangeSerializer(serializers.Serializer):
    likely = serializers.IntegerField(allow_null=True, help_text="Null is beyond the forecast's `reach`.")
    low = serializers.IntegerField(allow_null=True)
    high = serializers.IntegerField(allow_null=True)


class ForecastPointSerializer(serializers.Serializer):
    labels = serializers.IntegerField()
    spent = serializers.IntegerField()
    accuracy = ShareRangeSerializer()


class ForecastSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(get_args(Verdict))
    goal = serializers.FloatField(allow_null=True)
    labels = serializers.IntegerField(help_text="How many labels the newest version trained on.")
    n = serializers.IntegerField(help_text="How many mentions score it.")
    fewest_labels = serializers.IntegerField(help_text="A forecast needs this many labels.")
    fewest_scored = serializers.IntegerField(help_text="A forecast needs this many scored mentions.")
    reach = serializers.IntegerField(allow_null=True, help_text="The most further labels that it speaks of.")
    chance = serializers.FloatField(allow_null=True, help_text="Of meeting the goal within `reach`.")
    labels_needed = CountRangeSerializer(allow_null=True)
    answers_needed = CountRangeSerializer(allow_null=True, help_text="The same with their audit answers.")
    next_labels = serializers.IntegerField(allow_null=True)
    gain = ShareRangeSerializer(allow_null=True, help_text="The accuracy that `next_labels` more would add.")
    points = ForecastPointSerializer(many=True)


class ForecastView(APIView):
    @extend_schema(parameters=[GoalSerializer], responses=ForecastSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Where the live model's overall accuracy is heading, and whether to keep labelling."""
        project = admin_project(request, project_id)
        return Response(
            ForecastSerializer(outlook(project, **validated(GoalSerializer, request.query_params))).data
        )


class ModelChoiceSerializer(serializers.Serializer):
    model = serializers.ChoiceField(ALL_MODELS, required=False, help_text="By default, the live model.")


class TargetSerializer(ModelChoiceSerializer):
    target = ShareField(default=checks.DEFAULT_TARGET, help_text="The accuracy wanted above the threshold.")


class OfVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(allow_null=True)
    model = serializers.CharField(allow_null=True)


class TradeoffSerializer(serializers.Serializer):
    threshold = serializers.FloatField()
    coverage = EstimateSerializer(help_text="The share of mentions answered with at least this confidence.")
    accuracy = EstimateSerializer(help_text="The share of those answers that are right.")


class ThresholdsSerializer(OfVersionSerializer):
    target = serializers.FloatField()
    held_out_labels = serializers.IntegerField(help_text="The training labels behind the suggestion.")
    suggested = serializers.FloatField(allow_null=True)
    points = TradeoffSerializer(many=True, help_text="On the test set or the audit.")


class ThresholdsView(APIView):
    @extend_schema(parameters=[TargetSerializer], responses=ThresholdsSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Accuracy against coverage, and the threshold that held-out training labels suggest."""
        project = admin_project(request, project_id)
        found = checks.thresholds(project, **validated(TargetSerializer, request.query_params))
        return Response(ThresholdsSerializer(found).data)


class NamedEntitySerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()


class MistakeSerializer(serializers.Serializer):
    document = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    passage = PassageSerializer()
    expected = NamedEntitySerializer(many=True, help_text="The label. Empty for not in the knowledge base.")
    answer = NamedEntitySerializer(many=True, help_text="The linker's entity, if it chose one.")
    confidence = serializers.FloatField()


class MistakesOfKindSerializer(serializers.Serializer):
    cause = serializers.ChoiceField(get_args(ErrorKind))
    count = serializers.IntegerField()
    share = EstimateSerializer(help_text="Of all scored mentions.")
    examples = MistakeSerializer(many=True)


class MistakesSerializer(OfVersionSerializer):
    n = serializers.IntegerField()
    kinds = MistakesOfKindSerializer(many=True)


class ErrorsView(APIView):
    @extend_schema(parameters=[ModelChoiceSerializer], responses=MistakesSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The newest version's errors on the test set or the audit, by kind."""
        project = admin_project(request, project_id)
        found = mistakes.errors(project, **validated(ModelChoiceSerializer, request.query_params))
        return Response(MistakesSerializer(found).data)
