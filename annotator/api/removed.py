"""Labels on entities that a revised knowledge base has removed."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project
from annotator.api.entities import EntitySerializer, PassageSerializer
from annotator.api.paging import PAGE_SIZE, PagedSerializer, PageSerializer
from annotator.api.validation import validated
from annotator.kb.models import FormerEntity
from annotator.labeling import removed


class PlaceSerializer(serializers.Serializer):
    document = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class RemovedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    entity = serializers.CharField(help_text="The id that it had.")
    name = serializers.CharField()
    fate = serializers.ChoiceField(FormerEntity.Fate.choices)
    successor = EntitySerializer(allow_null=True)
    labels = PlaceSerializer(many=True)
    passages = PassageSerializer(many=True, help_text="Of the first few labels.")


class RemovedPageSerializer(PagedSerializer):
    waiting = serializers.IntegerField(help_text="How many are not settled.")
    results = RemovedSerializer(many=True)


class SuccessorSerializer(serializers.Serializer):
    successor = serializers.CharField(
        allow_null=True, trim_whitespace=False, help_text='An id, or null for "not in the knowledge base".'
    )


class RemovedEntitiesView(APIView):
    @extend_schema(parameters=[PageSerializer], responses=RemovedPageSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Each removed entity with its labels, which are not used until it is settled. Those come first."""
        project = admin_project(request, project_id)
        query = validated(PageSerializer, request.query_params)
        found, end = removed.listed(project), query["page"] * PAGE_SIZE
        page = {
            "count": len(found),
            "more": len(found) > end,
            "waiting": sum(entity.fate == FormerEntity.Fate.REMOVED for entity, _ in found),
            "results": removed.describe(project, found[end - PAGE_SIZE : end]),
        }
        return Response(RemovedPageSerializer(page).data)


class RemovedEntityView(APIView):
    @extend_schema(request=SuccessorSerializer, responses={204: None})
    def put(self, request: Request, project_id: int, removed_id: int) -> Response:
        """Settles all its labels at once, free of charge. A later call changes the choice."""
        project = admin_project(request, project_id)
        entity = get_object_or_404(project.former_entities, pk=removed_id)
        body = validated(SuccessorSerializer, request.data)
        removed.settle(project, entity, body["successor"])
        return Response(status=204)
