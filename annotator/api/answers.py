"""An expert's own work: their answers, and what those achieved."""

from typing import Any

from django.db.models import F
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import caller, member_project
from annotator.api.entities import EntitySerializer, PassageSerializer
from annotator.api.labeling import ANSWER_KINDS
from annotator.api.paging import PagedSerializer, PageSerializer, paged
from annotator.api.validation import validated
from annotator.kb import services as kb
from annotator.labeling import effort, series
from annotator.labeling.models import Assignment, ScoredOn
from annotator.projects.models import Project
from annotator.training import versions
from modeling.settings import FINE_TUNED_MODELS


class OwnAnswerSerializer(serializers.Serializer):
    assignment = serializers.IntegerField(source="pk")
    document = serializers.CharField(source="key")
    passage = PassageSerializer(source="pick.passage")
    kind = serializers.ChoiceField(ANSWER_KINDS, source="answer.kind")
    entities = EntitySerializer(many=True)
    start = serializers.IntegerField(source="answer.start")
    end = serializers.IntegerField(source="answer.end")
    note = serializers.CharField(source="answer.note")
    flagged = serializers.BooleanField(source="answer.flagged")
    created_at = serializers.DateTimeField(source="answer.created_at")


class OwnAnswersSerializer(PagedSerializer):
    results = OwnAnswerSerializer(many=True)


class AnswersView(APIView):
    @extend_schema(parameters=[PageSerializer], responses=OwnAnswersSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The caller's own answers, newest first."""
        project = member_project(request, project_id)
        query = validated(PageSerializer, request.query_params)
        done = (Assignment.State.ANSWERED, Assignment.State.SKIPPED)
        own = project.assignments.filter(expert=caller(request), state__in=done).order_by("-answer")
        page = paged(
            own.select_related("pick", "answer").annotate(key=F("pick__document__key")),
            **query,
        )
        ids = [key for assignment in page["results"] for key in assignment.answer.entities]
        entities = {entity.id: entity for entity in kb.find(project, ids)}
        for assignment in page["results"]:
            assignment.entities = [entities[key] for key in assignment.answer.entities if key in entities]
        return Response(OwnAnswersSerializer(page).data)


class EffortSerializer(serializers.Serializer):
    answers = serializers.IntegerField()
    skips = serializers.IntegerField()
    added = serializers.IntegerField(help_text="Mentions that had been missed.")
    corrected = serializers.IntegerField(help_text="Spans.")
    seconds = serializers.FloatField(help_text="At most five minutes count for one mention.")
    median_seconds = serializers.FloatField(allow_null=True)


class GainSerializer(serializers.Serializer):
    n = serializers.IntegerField()
    before = serializers.FloatField()
    after = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class AchievementSerializer(EffortSerializer):
    entities = serializers.IntegerField(help_text="How many different ones their answers name.")
    proposals = serializers.IntegerField()
    accuracy = GainSerializer(allow_null=True, help_text="With no labels and now. Only on a test set.")


def _gain(project: Project) -> dict[str, Any] | None:
    """Never an audit score: by changing an answer and watching it, an expert could learn what is audit."""
    current = series.current(project)
    points = (
        versions.curve(project, current, "overall") if current and current.scored_on == ScoredOn.TEST else []
    )
    points = [(version, score) for version, score in points if version.model not in FINE_TUNED_MODELS]
    if len(points) < 2 or not points[-1][1].n:
        return None
    first, last = points[0][1], points[-1][1]
    return {"n": last.n, "before": first.accuracy, "after": last.accuracy, "low": last.low, "high": last.high}


class AchievementView(APIView):
    serializer_class = AchievementSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """What the caller's work has come to."""
        project, user = member_project(request, project_id), caller(request)
        own = effort.by_expert(project, expert=user).get(user.pk, effort.Effort())
        achievement = {
            **EffortSerializer(own).data,
            "entities": len(own.entities),
            "proposals": project.proposals.filter(proposer=user).count(),
            "accuracy": _gain(project),
        }
        return Response(AchievementSerializer(achievement).data)
