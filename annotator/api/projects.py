"""Projects, their members, and tokens."""

import math
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, caller, member_project
from annotator.api.jobs import JobSerializer
from annotator.labeling.models import ScoredOn
from annotator.projects import accounts, services
from annotator.projects.models import Project, Role
from annotator.training.services import delete_project, status, update_project
from modeling.settings import COMPLETIONS, LANGUAGES, MODELS, STRATEGIES


class ProjectSerializer(serializers.ModelSerializer):
    role = serializers.SerializerMethodField()
    model = serializers.ChoiceField(MODELS, required=False)
    strategy = serializers.ChoiceField(STRATEGIES, required=False)
    completion = serializers.ChoiceField(COMPLETIONS, required=False)
    language = serializers.ChoiceField(LANGUAGES, required=False)
    device = serializers.RegexField(r"^(auto|cpu|mps|cuda(:[0-9]{1,2})?)$", required=False)

    class Meta:
        model = Project
        fields = (
            *("id", "name", "budget", "spent", "role", "audit_share", "retrain_every"),
            *("model", "strategy", "completion", "encoder", "language", "device", "retrieve"),
        )
        read_only_fields = ("spent",)

    @extend_schema_field(serializers.ChoiceField(Role.choices))
    def get_role(self, project: Project) -> str | None:
        return services.role_of(self.context["user"], project)

    def validate_audit_share(self, share: float) -> float:
        if math.isnan(share):
            raise serializers.ValidationError("A valid number is required.")
        return share


def _render(request: Request, projects: Any, many: bool = False) -> Any:
    return ProjectSerializer(projects, many=many, context={"user": request.user}).data


class ProjectsView(APIView):
    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(_render(request, services.visible_projects(caller(request)), many=True))

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        if not caller(request).is_superuser:
            raise PermissionDenied("Only a site admin can create projects.")
        body = ProjectSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        project = services.create_project(creator=caller(request), **body.validated_data)
        return Response(_render(request, project), status=201)


class ProjectView(APIView):
    serializer_class = ProjectSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(_render(request, member_project(request, project_id)))

    def patch(self, request: Request, project_id: int) -> Response:
        """Changes settings. Raising the budget also counts the answers that came late."""
        project = admin_project(request, project_id)
        body = ProjectSerializer(data=request.data, partial=True)
        body.is_valid(raise_exception=True)
        update_project(project, **body.validated_data)
        return Response(_render(request, project))

    def delete(self, request: Request, project_id: int) -> Response:
        delete_project(admin_project(request, project_id))
        return Response(status=204)


class AuditSerializer(serializers.Serializer):
    answered = serializers.IntegerField()
    unanswered = serializers.IntegerField(help_text="Audit mentions that were skipped or left.")


class StatusSerializer(serializers.Serializer):
    spent = serializers.IntegerField()
    reserved = serializers.IntegerField()
    late = serializers.IntegerField(help_text="Answers that will count once the budget is raised.")
    budget = serializers.IntegerField()
    entities = serializers.IntegerField()
    documents = serializers.IntegerField()
    mentions = serializers.IntegerField()
    imported_labels = serializers.IntegerField()
    test_mentions = serializers.IntegerField()
    scored_on = serializers.ChoiceField(ScoredOn.choices)
    audit = AuditSerializer()
    stalled_queues = serializers.ListField(child=serializers.CharField())
    jobs = JobSerializer(many=True)


class StatusView(APIView):
    serializer_class = StatusSerializer

    def get(self, request: Request, project_id: int) -> Response:
        found = status(admin_project(request, project_id))
        return Response(StatusSerializer(found, context={"request": request}).data)


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)
    role = serializers.ChoiceField(Role.choices, default=Role.EXPERT.value)
    password = serializers.CharField(
        write_only=True,
        default="",
        allow_blank=True,
        trim_whitespace=False,
        help_text="Only for a new account.",
    )


class MembersView(APIView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        members = admin_project(request, project_id).memberships.select_related("user").order_by("id")
        return Response(MemberSerializer(members, many=True).data)

    @extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Adds a member, or changes a member's role."""
        project = admin_project(request, project_id)
        body = MemberSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        fields = body.validated_data
        member = services.add_member(project, **fields.pop("user"), **fields)
        return Response(MemberSerializer(member).data, status=201)


class MemberView(APIView):
    serializer_class = MemberSerializer

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """Removes a member. Their answers stay."""
        get_object_or_404(admin_project(request, project_id).memberships, user__pk=user_id).delete()
        return Response(status=204)


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class TokensView(APIView):
    @extend_schema(request=None, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """A new token for the caller. It cannot be shown again."""
        return Response({"token": accounts.create_token(caller(request))}, status=201)
