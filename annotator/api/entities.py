"""Searching the knowledge base, adding to it by proposals, and downloading it."""

import json
from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, caller, member_project
from annotator.api.validation import validated
from annotator.kb import proposals
from annotator.kb import services as kb
from annotator.kb.models import Proposal
from annotator.kb.search import matching_alias
from annotator.labeling import history, review
from annotator.projects.models import Project
from modeling.formats.limits import MAX_NAME_LENGTH
from modeling.formats.writing import entity_json
from modeling.records import Entity

MAX_DESCRIPTION = 10_000


class EntitySerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    types = serializers.ListField(child=serializers.CharField())
    aliases = serializers.ListField(child=serializers.CharField())
    proposed = serializers.BooleanField(help_text="True until an admin accepts it.")


class MatchSerializer(EntitySerializer):
    alias = serializers.SerializerMethodField(help_text="The alias that matches better than the name.")

    def get_alias(self, entity: Entity) -> str | None:
        return matching_alias(entity, self.context["text"])


class SearchSerializer(serializers.Serializer):
    results = MatchSerializer(many=True)


class EntitiesView(APIView):
    @extend_schema(parameters=[OpenApiParameter("q")], responses=SearchSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Searches the knowledge base, and the caller's proposals, by name, alias, id and description."""
        text = request.query_params.get("q", "")
        found = kb.search(member_project(request, project_id), text, user=caller(request))
        return Response(SearchSerializer({"results": found}, context={"text": text}).data)


class KnowledgeBaseFileView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """The knowledge base with accepted and proposed entities, which exported labels need."""
        entities = kb.with_proposed(admin_project(request, project_id))
        return StreamingHttpResponse(
            (json.dumps(entity_json(entity)) + "\n" for entity in entities),
            content_type="application/jsonl",
            headers={"Content-Disposition": content_disposition_header(True, "entities.jsonl")},
        )


class WordingSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    description = serializers.CharField(max_length=MAX_DESCRIPTION, required=False, allow_blank=True)


class SettlementSerializer(WordingSerializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False)
    state = serializers.ChoiceField(Proposal.State.choices)
    merged_into = serializers.CharField(required=False, trim_whitespace=False, help_text="An entity's id.")


class PassageSerializer(serializers.Serializer):
    before = serializers.CharField()
    mention = serializers.CharField()
    after = serializers.CharField()


class ProposalSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="proposal.pk")
    entity = EntitySerializer(source="proposal.entity")
    state = serializers.ChoiceField(Proposal.State.choices, source="proposal.state")
    merged_into = EntitySerializer(allow_null=True)
    proposer = serializers.CharField(source="proposal.proposer", allow_null=True)
    uses = serializers.IntegerField(help_text="How many answers name it.")
    passage = PassageSerializer(allow_null=True, help_text="That of the first of them.")


def _listed(project: Project, **filters: object) -> Any:
    return ProposalSerializer(history.describe_proposals(project, **filters), many=True).data


class ProposalsView(APIView):
    @extend_schema(responses=ProposalSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(_listed(admin_project(request, project_id)))

    @extend_schema(request=WordingSerializer, responses={201: EntitySerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Proposes an entity, whose id can be given in answers at once."""
        project = member_project(request, project_id)
        body = validated(WordingSerializer, request.data)
        proposal = proposals.propose(project, caller(request), **body)
        return Response(EntitySerializer(proposal.entity).data, status=201)


class ProposalView(APIView):
    @extend_schema(request=SettlementSerializer, responses=ProposalSerializer)
    def put(self, request: Request, project_id: int, proposal_id: int) -> Response:
        """Accepts, merges or rejects it. Labels follow, and only accepting is final."""
        project = admin_project(request, project_id)
        proposal = get_object_or_404(project.proposals, pk=proposal_id)
        body = validated(SettlementSerializer, request.data)
        review.settle_proposal(project, proposal, **body)
        return Response(_listed(project, pk=proposal_id)[0])
