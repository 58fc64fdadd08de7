"""Projects, their settings and their status."""

import math
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, caller, check_model_choice, member_project, require_site_admin
from annotator.api.jobs import JobSerializer
from annotator.api.validation import validated
from annotator.labeling import readiness
from annotator.labeling.models import ScoredOn
from annotator.projects import guidelines, services
from annotator.projects.models import Project, Role
from annotator.training.services import delete_project, status, update_project
from modeling.settings import ALL_MODELS, COMPLETIONS, DEBIASING, LANGUAGES, PRESETS, STRATEGIES

FOR_EXPERTS = ("id", "name", "budget", "spent", "role", "paused", "archived", "guidelines")


class ProjectSerializer(serializers.ModelSerializer):
    role = serializers.SerializerMethodField()
    model = serializers.ChoiceField(ALL_MODELS, required=False)
    debias = serializers.ChoiceField(DEBIASING, required=False)
    preset = serializers.ChoiceField(PRESETS, required=False)
    strategy = serializers.ChoiceField(STRATEGIES, required=False)
    completion = serializers.ChoiceField(COMPLETIONS, required=False)
    language = serializers.ChoiceField(LANGUAGES, required=False)
    device = serializers.RegexField(r"^(auto|cpu|mps|cuda(:[0-9]{1,2})?)$", required=False)

    class Meta:
        model = Project
        fields = (
            *FOR_EXPERTS,
            *("audit_share", "second_opinion_share", "retrain_every", "auto_fine_tune", "debias", "preset"),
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

    validate_second_opinion_share = validate_audit_share

    def to_representation(self, project: Project) -> dict[str, Any]:
        fields = super().to_representation(project)
        return fields if fields["role"] == Role.ADMIN else {name: fields[name] for name in FOR_EXPERTS}


def _render(request: Request, projects: Any, many: bool = False) -> Any:
    return ProjectSerializer(projects, many=many, context={"user": request.user}).data


class ProjectsView(APIView):
    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(_render(request, services.visible_projects(caller(request)), many=True))

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        require_site_admin(request, "create projects")
        body = validated(ProjectSerializer, request.data)
        project = services.create_project(creator=caller(request), **body)
        return Response(_render(request, project), status=201)


class ProjectView(APIView):
    serializer_class = ProjectSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(_render(request, member_project(request, project_id)))

    def patch(self, request: Request, project_id: int) -> Response:
        """Changes settings. Raising the budget also counts the answers that came late."""
        project = admin_project(request, project_id)
        body = validated(ProjectSerializer, request.data, partial=True)
        check_model_choice(request, "an encoder", project.encoder, body.get("encoder"))
        update_project(project, **body)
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
    paused = serializers.BooleanField()
    archived = serializers.BooleanField()
    reviews = serializers.IntegerField(help_text="Mentions that wait for an admin's decision.")
    proposals = serializers.IntegerField(help_text="Proposed entities that wait for one.")
    removed = serializers.IntegerField(help_text="Removed entities whose labels wait for one.")
    stalled_queues = serializers.ListField(child=serializers.CharField())
    jobs = JobSerializer(many=True)


class StatusView(APIView):
    serializer_class = StatusSerializer

    def get(self, request: Request, project_id: int) -> Response:
        found = status(admin_project(request, project_id))
        return Response(StatusSerializer(found, context={"request": request}).data)


class GuidelinesSerializer(serializers.Serializer):
    markdown = serializers.CharField()
    html = serializers.CharField(help_text="Safe to show: HTML in the Markdown stays text.")


class GuidelinesView(APIView):
    serializer_class = GuidelinesSerializer

    def get(self, request: Request, project_id: int) -> Response:
        markdown = member_project(request, project_id).guidelines
        return Response({"markdown": markdown, "html": guidelines.as_html(markdown)})


class MissesSerializer(serializers.Serializer):
    n = serializers.IntegerField()
    missed = serializers.IntegerField()
    too_often = serializers.BooleanField()


class SetupSerializer(serializers.Serializer):
    kb = serializers.BooleanField()
    documents = serializers.BooleanField()
    guidelines = serializers.BooleanField()
    experts = serializers.BooleanField()
    answers = serializers.BooleanField()
    imported_misses = MissesSerializer(help_text="Imported labels whose entity is not a candidate.")
    answer_misses = MissesSerializer(help_text="Recent answers whose entity the expert had to search for.")


class SetupView(APIView):
    serializer_class = SetupSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """Which steps of the set-up are done, and how often the candidates miss the right entity."""
        return Response(SetupSerializer(readiness.checklist(admin_project(request, project_id))).data)
