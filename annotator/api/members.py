"""A project's members, their invitations, and the work that each has done."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import admin_project, caller, link_base
from annotator.api.answers import EffortSerializer
from annotator.api.validation import validated
from annotator.labeling import effort
from annotator.labeling.services import update_member
from annotator.projects import accounts, invitations, services
from annotator.projects.models import MAX_BUDGET, Role


class TermsSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, default=Role.EXPERT.value)
    budget = serializers.IntegerField(
        min_value=0,
        max_value=MAX_BUDGET,
        required=False,
        allow_null=True,
        help_text="The most answers that they may give. Null for no limit of their own.",
    )


class MemberSerializer(TermsSerializer):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)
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
        fields = validated(MemberSerializer, request.data)
        member = services.add_member(
            project, **fields["user"], role=fields["role"], password=fields["password"]
        )
        if "budget" in fields:
            update_member(member, budget=fields["budget"])
        return Response(MemberSerializer(member).data, status=201)


class MemberView(APIView):
    serializer_class = MemberSerializer

    @extend_schema(request=TermsSerializer)
    def patch(self, request: Request, project_id: int, user_id: int) -> Response:
        """Changes a member's role, or tops up their budget."""
        member = get_object_or_404(admin_project(request, project_id).memberships, user__pk=user_id)
        body = validated(TermsSerializer, request.data, partial=True)
        update_member(member, **body)
        return Response(MemberSerializer(member).data)

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """Removes a member. Their answers stay."""
        get_object_or_404(admin_project(request, project_id).memberships, user__pk=user_id).delete()
        return Response(status=204)


class ExpertEffortSerializer(EffortSerializer):
    username = serializers.CharField()


class EffortView(APIView):
    @extend_schema(responses=ExpertEffortSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Answers and time for everyone who has answered, former members included."""
        efforts = effort.by_expert(admin_project(request, project_id))
        return Response(ExpertEffortSerializer(list(efforts.values()), many=True).data)


class InvitationSerializer(TermsSerializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=150, default="", allow_blank=True, help_text="Whom it is for.")
    days = serializers.IntegerField(min_value=1, max_value=90, default=7, write_only=True)
    expires_at = serializers.DateTimeField(read_only=True)


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(help_text="It cannot be shown again.")


class InvitationsView(APIView):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Those that nobody has used."""
        unused = admin_project(request, project_id).invitations.order_by("id")
        return Response(InvitationSerializer(unused, many=True).data)

    @extend_schema(request=InvitationSerializer, responses={201: NewInvitationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = admin_project(request, project_id)
        body = validated(InvitationSerializer, request.data)
        invitation, secret = invitations.invite(project, **body)
        link = link_base(request) + reverse("join", args=[secret])
        return Response(NewInvitationSerializer({**vars(invitation), "link": link}).data, status=201)


class InvitationView(APIView):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, project_id: int, invitation_id: int) -> Response:
        get_object_or_404(admin_project(request, project_id).invitations, pk=invitation_id).delete()
        return Response(status=204)


class JoinSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=100, help_text="The last part of the invitation's link.")
    username = serializers.CharField(max_length=150, required=False)
    password = serializers.CharField(required=False, trim_whitespace=False)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        signed_in = self.context["user"].is_authenticated
        if not signed_in and not {"username", "password"} <= fields.keys():
            raise serializers.ValidationError({"username": "Give a username and a password, or sign in."})
        return {"secret": fields["secret"]} if signed_in else fields


class JoinedSerializer(serializers.Serializer):
    project = serializers.IntegerField()
    token = serializers.CharField(allow_null=True, help_text="For a new account.")


class JoinView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(request=JoinSerializer, responses=JoinedSerializer)
    def post(self, request: Request) -> Response:
        """Accepts an invitation for the caller, or for a new account if the call is anonymous."""
        body = validated(JoinSerializer, request.data, context={"user": request.user})
        if request.user.is_authenticated:
            return Response({"project": invitations.accept(user=caller(request), **body).pk, "token": None})
        user, project = invitations.sign_up(**body)
        return Response({"project": project.pk, "token": accounts.create_token(user)})
