"""What an expert calls. Nothing here tells an audit mention from another."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import caller, member_project
from annotator.corpus.models import Document
from annotator.kb import services as kb
from annotator.labeling import services
from annotator.labeling.models import Answer, Assignment
from annotator.projects.models import Project
from annotator.projects.services import visible_projects

ANSWER_KINDS = [kind for kind in Answer.Kind.values if kind != Answer.Kind.UNDO]


class EntitySerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    types = serializers.ListField(child=serializers.CharField())
    aliases = serializers.ListField(child=serializers.CharField())


class PassageSerializer(serializers.Serializer):
    before = serializers.CharField()
    mention = serializers.CharField()
    after = serializers.CharField()


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    document = serializers.SerializerMethodField()
    start = serializers.IntegerField(source="pick.start")
    end = serializers.IntegerField(source="pick.end")
    passage = PassageSerializer(source="pick.passage")
    candidates = serializers.SerializerMethodField()

    def get_document(self, assignment: Assignment) -> str:
        return Document.objects.values_list("key", flat=True).get(pk=assignment.pick.document_id)

    @extend_schema_field(EntitySerializer(many=True))
    def get_candidates(self, assignment: Assignment) -> Any:
        return EntitySerializer(kb.find(assignment.project, assignment.pick.candidates), many=True).data


class OfferSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["ready", "preparing", "waiting", "finished"])
    detail = serializers.CharField(help_text="Why there is no assignment.")
    spent = serializers.IntegerField()
    budget = serializers.IntegerField()
    assignment = AssignmentSerializer(allow_null=True)


def _render(project: Project, offer: services.Offer) -> Response:
    return Response(OfferSerializer({**vars(offer), "spent": project.spent, "budget": project.budget}).data)


class NextView(APIView):
    @extend_schema(request=None, responses=OfferSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Reserves a mention for the caller, and gives the same one until it is answered."""
        project = member_project(request, project_id)
        return _render(project, services.next_assignment(project, caller(request)))


class UndoView(APIView):
    @extend_schema(request=None, responses=OfferSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Withdraws the caller's last answer and reopens its assignment."""
        project = member_project(request, project_id)
        return _render(project, services.undo(project, caller(request)))


class AnswerSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(ANSWER_KINDS)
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


class ReceiptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(ANSWER_KINDS, source="answer.kind")
    counted = serializers.BooleanField(source="charged", help_text="False for a skip, or a late answer.")
    spent = serializers.IntegerField(source="project.spent")
    budget = serializers.IntegerField(source="project.budget")


class AnswerView(APIView):
    @extend_schema(request=AnswerSerializer, responses=ReceiptSerializer)
    def put(self, request: Request, assignment_id: int) -> Response:
        """Repeating an answer is harmless, and a different one corrects it."""
        own = Assignment.objects.filter(expert=caller(request), project__in=visible_projects(caller(request)))
        assignment = get_object_or_404(own.select_related("project", "pick"), pk=assignment_id)
        body = AnswerSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        services.answer(assignment, **body.validated_data)
        return Response(ReceiptSerializer(assignment).data)


class SearchSerializer(serializers.Serializer):
    results = EntitySerializer(many=True)


class EntitiesView(APIView):
    @extend_schema(parameters=[OpenApiParameter("q")], responses=SearchSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Searches the knowledge base by name, alias, id and description."""
        found = kb.search(member_project(request, project_id), request.query_params.get("q", ""))
        return Response(SearchSerializer({"results": found}).data)
