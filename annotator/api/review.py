"""For admins: the history of every label, the queue to settle, and the experts' agreement."""

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, caller
from annotator.api.entities import EntitySerializer, PassageSerializer
from annotator.api.labeling import VerdictSerializer
from annotator.api.paging import PagedSerializer, PageSerializer, paged
from annotator.api.validation import validated
from annotator.labeling import agreement, history, review
from annotator.labeling.models import Answer, Pick, Review
from annotator.projects.models import Project

LABEL_KINDS = [Answer.Kind.ENTITY.value, Answer.Kind.NIL.value, Answer.Kind.NOT_A_MENTION.value]


class LabelSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(LABEL_KINDS)
    entities = EntitySerializer(many=True)
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class EventSerializer(LabelSerializer):
    kind = serializers.ChoiceField(Answer.Kind.values)
    by = serializers.CharField()
    stage = serializers.ChoiceField(["first", "second", "decision"])
    latest = serializers.BooleanField(help_text="False once the same person has changed it.")
    flagged = serializers.BooleanField()
    note = serializers.CharField()
    created_at = serializers.DateTimeField()


class ReviewSerializer(serializers.Serializer):
    cause = serializers.ChoiceField(Review.Cause.choices)
    reason = serializers.CharField()


class MentionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    document = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    passage = PassageSerializer()
    candidates = EntitySerializer(many=True)
    origin = serializers.ChoiceField(Pick.Origin.values)
    audit = serializers.BooleanField()
    reason = serializers.CharField(help_text="Why it was chosen.")
    label = LabelSerializer(allow_null=True, help_text="The one that holds now.")  # type: ignore[assignment]
    reviews = ReviewSerializer(many=True, help_text="The open ones.")
    events = EventSerializer(many=True)


class MentionsSerializer(PagedSerializer):
    results = MentionSerializer(many=True)


class LabelFilterSerializer(PageSerializer):
    expert = serializers.CharField(required=False, help_text="A username.")
    document = serializers.CharField(required=False, trim_whitespace=False)


def _render(project: Project, picks: QuerySet[Pick], page: int) -> Response:
    found = paged(picks, page)
    return Response(MentionsSerializer(found | {"results": history.describe(project, found["results"])}).data)


class LabelsView(APIView):
    @extend_schema(parameters=[LabelFilterSerializer], responses=MentionsSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Every mention that someone answered or decided, with its history, the last changed first."""
        project = admin_project(request, project_id)
        wanted = validated(LabelFilterSerializer, request.query_params)
        answered, decided = Max("assignments__answer__created_at"), Max("decision__created_at")
        picks = project.picks.annotate(
            changed=Greatest(Coalesce(answered, decided), Coalesce(decided, answered))
        )
        matching = Q(changed__isnull=False)
        if "expert" in wanted:
            own = project.assignments.filter(expert__username=wanted["expert"], answer__isnull=False)
            matching &= Q(pk__in=own.values("pick"))
        if "document" in wanted:
            matching &= Q(document__key=wanted["document"])
        return _render(project, picks.filter(matching).order_by("-changed", "id"), wanted["page"])


class ReviewsView(APIView):
    @extend_schema(parameters=[PageSerializer], responses=MentionsSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """The mentions with an unsettled disagreement, flag or suspect label, oldest first."""
        project = admin_project(request, project_id)
        query = validated(PageSerializer, request.query_params)
        unsettled = Review.objects.filter(pick=OuterRef("pk"), decision=None)
        return _render(project, project.picks.filter(Exists(unsettled)).order_by("id"), **query)


class DecisionSerializer(VerdictSerializer):
    kind = serializers.ChoiceField(LABEL_KINDS)


class DecisionView(APIView):
    @extend_schema(request=DecisionSerializer, responses=MentionSerializer)
    def put(self, request: Request, project_id: int, label_id: int) -> Response:
        """Sets the mention's label, whatever experts answered, and settles its reviews. It is free."""
        project = admin_project(request, project_id)
        pick = get_object_or_404(project.picks.exclude(state=Pick.State.QUEUED), pk=label_id)
        body = validated(DecisionSerializer, request.data)
        review.decide(project, pick, caller(request), **body)
        return Response(
            MentionSerializer(history.describe(project, project.picks.filter(pk=label_id))[0]).data
        )


class AgreementSerializer(serializers.Serializer):
    n = serializers.IntegerField(help_text="Mentions that two experts answered.")
    agreed = serializers.IntegerField()
    alpha = serializers.FloatField(allow_null=True, help_text="Krippendorff's, for nominal values.")
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class AgreementView(APIView):
    serializer_class = AgreementSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(AgreementSerializer(agreement.measure(admin_project(request, project_id))).data)
