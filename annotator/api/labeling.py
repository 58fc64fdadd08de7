"""What an expert calls. Nothing here tells an audit mention from another."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import caller, member_project, own_assignment
from annotator.api.entities import EntitySerializer, MatchSerializer, PassageSerializer
from annotator.api.validation import validated
from annotator.corpus.models import Document
from annotator.kb import services as kb
from annotator.kb.search import matching_alias
from annotator.labeling import budget, services
from annotator.labeling.models import Answer, Assignment, Pick
from annotator.projects.models import Project

ANSWER_KINDS = [kind for kind in Answer.Kind.values if kind != Answer.Kind.UNDO]

# A serializer copies its fields when it is made, so those that render each cycle are made once.
_entity = EntitySerializer().to_representation


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    document = serializers.SerializerMethodField()
    start = serializers.IntegerField(source="pick.start")
    end = serializers.IntegerField(source="pick.end")
    passage = PassageSerializer(source="pick.passage")
    candidates = serializers.SerializerMethodField()

    def get_document(self, assignment: Assignment) -> str:
        keys = Document.objects.values_list("key", flat=True)
        return getattr(assignment.pick, "key", None) or keys.get(pk=assignment.pick.document_id)

    @extend_schema_field(MatchSerializer(many=True))
    def get_candidates(self, assignment: Assignment) -> Any:
        pick = assignment.pick
        found = kb.find(assignment.project, pick.candidates)
        mention = pick.passage["mention"]
        return [_entity(entity) | {"alias": matching_alias(entity, mention)} for entity in found]


class ShareSerializer(serializers.Serializer):
    spent = serializers.IntegerField()
    budget = serializers.IntegerField(allow_null=True)


class OfferSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["ready", "preparing", "waiting", "finished"])
    detail = serializers.CharField(help_text="Why there is no assignment.")
    paused = serializers.BooleanField()
    spent = serializers.IntegerField()
    budget = serializers.IntegerField()
    share = ShareSerializer(help_text="The caller's own answers and budget.")
    assignment = AssignmentSerializer(allow_null=True)


_rendered_offer = OfferSerializer().to_representation


def _offer(request: Request, project: Project, offer: services.Offer) -> dict[str, Any]:
    figures = {name: getattr(project, name) for name in ("paused", "spent", "budget")}
    share = offer.share or budget.share_of(project, caller(request).pk)
    return _rendered_offer({**vars(offer), **figures, "share": share})


def _render(request: Request, project: Project, offer: services.Offer) -> Response:
    return Response(_offer(request, project, offer))


class NextView(APIView):
    @extend_schema(request=None, responses=OfferSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Reserves a mention for the caller, and gives the same one until it is answered."""
        project = member_project(request, project_id)
        return _render(request, project, services.next_assignment(project, caller(request)))


class UndoView(APIView):
    @extend_schema(request=None, responses=OfferSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Withdraws the caller's last answer and reopens its assignment."""
        project = member_project(request, project_id)
        return _render(request, project, services.undo(project, caller(request)))


class VerdictSerializer(serializers.Serializer):
    entity = serializers.CharField(required=False, allow_null=True, trim_whitespace=False)
    entities = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), required=False, max_length=50
    )
    start = serializers.IntegerField(required=False, min_value=0)
    end = serializers.IntegerField(required=False, min_value=0)
    note = serializers.CharField(required=False, allow_blank=True, max_length=10_000)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        entity, entities = fields.pop("entity", None), list(dict.fromkeys(fields.get("entities", ())))
        if entity and entities and entity not in entities:
            raise serializers.ValidationError({"entity": "This is not one of `entities`."})
        fields["entities"] = entities or ([entity] if entity else [])
        if fields["kind"] == Answer.Kind.ENTITY and not fields["entities"]:
            raise serializers.ValidationError({"entity": "Give the id of the entity."})
        if fields["kind"] != Answer.Kind.ENTITY and fields["entities"]:
            raise serializers.ValidationError(
                {"entity": f"An answer of kind {fields['kind']} names no entity."}
            )
        return fields


class AnswerSerializer(VerdictSerializer):
    kind = serializers.ChoiceField(ANSWER_KINDS)
    flagged = serializers.BooleanField(default=False, help_text="Asks an admin to look at it.")


class OnwardSerializer(serializers.Serializer):
    next = serializers.BooleanField(default=False, help_text="Also does what `next/` does, to save a call.")


class ReceiptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(ANSWER_KINDS, source="answer.kind")
    counted = serializers.BooleanField(source="charged", help_text="False for a skip, or a late answer.")
    spent = serializers.IntegerField(source="project.spent")
    budget = serializers.IntegerField(source="project.budget")


class OnwardReceiptSerializer(ReceiptSerializer):
    next = OfferSerializer(required=False)


_receipt = ReceiptSerializer().to_representation


class AnswerView(APIView):
    @extend_schema(parameters=[OnwardSerializer], request=AnswerSerializer, responses=OnwardReceiptSerializer)
    def put(self, request: Request, assignment_id: int) -> Response:
        """Repeating an answer is harmless, and a different one corrects it."""
        assignment = own_assignment(request, assignment_id)
        query, body = (
            validated(OnwardSerializer, request.query_params),
            validated(AnswerSerializer, request.data),
        )
        if not query["next"]:
            return Response(_receipt(services.answer(assignment, **body)))
        assignment, offer = services.answer_and_go_on(assignment, caller(request), **body)
        onward = _offer(request, assignment.project, offer)
        return Response(_receipt(assignment) | {"next": onward})


class AssignmentView(APIView):
    serializer_class = AssignmentSerializer

    def get(self, request: Request, assignment_id: int) -> Response:
        """One of the caller's assignments, as it was handed out."""
        return Response(AssignmentSerializer(own_assignment(request, assignment_id)).data)


class SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)


class WholeDocumentSerializer(serializers.Serializer):
    id = serializers.CharField()
    text = serializers.CharField()
    mentions = SpanSerializer(many=True, help_text="With those that experts have added, and with no labels.")


class DocumentView(APIView):
    serializer_class = WholeDocumentSerializer

    def get(self, request: Request, assignment_id: int) -> Response:
        document = own_assignment(request, assignment_id).pick.document
        added = document.pick_set.filter(origin=Pick.Origin.ADDED).values_list("start", "end")
        spans = sorted([*((start, end) for start, end, *_ in document.mentions), *added])
        mentions = [{"start": start, "end": end} for start, end in spans]
        return Response({"id": document.key, "text": document.text, "mentions": mentions})


class MentionsView(APIView):
    @extend_schema(request=SpanSerializer, responses=OfferSerializer)
    def post(self, request: Request, assignment_id: int) -> Response:
        """Marks a missed mention in this assignment's document, and hands it to the caller to answer."""
        beside = own_assignment(request, assignment_id)
        body = validated(SpanSerializer, request.data)
        return _render(request, beside.project, services.add_mention(beside, **body))
