"""The caller's own account and tokens, and the ways back in after a password is lost."""

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.access import caller, link_base, require_site_admin
from annotator.api.validation import validated
from annotator.projects import accounts, resets, signing_in


class AccountSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    email = serializers.CharField(help_text="Where a link that resets the password is sent. May be empty.")
    site_admin = serializers.BooleanField(source="is_superuser")
    last_login = serializers.DateTimeField(allow_null=True)


class AccountChangeSerializer(serializers.Serializer):
    password = serializers.CharField(trim_whitespace=False, help_text="The present one.")
    new_password = serializers.CharField(required=False, trim_whitespace=False)
    email = serializers.EmailField(required=False, allow_blank=True, max_length=254)


class AccountView(APIView):
    serializer_class = AccountSerializer

    def get(self, request: Request) -> Response:
        return Response(AccountSerializer(caller(request)).data)

    @extend_schema(request=AccountChangeSerializer)
    def post(self, request: Request) -> Response:
        """Changes the address or the password. A new password ends the account's other sessions."""
        user, changes = caller(request), validated(AccountChangeSerializer, request.data)
        if not signing_in.knows_password(request._request, changes["password"]):
            raise serializers.ValidationError({"password": [signing_in.WRONG_PASSWORD]})
        if "new_password" in changes:
            accounts.set_password(user, changes["new_password"])
            if request.auth is None:
                update_session_auth_hash(request._request, user)
        if "email" in changes:
            accounts.set_email(user, changes["email"])
        return self.get(request)


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100, default="", allow_blank=True, help_text="What it is for.")
    created_at = serializers.DateTimeField(read_only=True)
    used_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="To within ten minutes.")


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="It cannot be shown again.")


class TokensView(APIView):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's own, oldest first."""
        return Response(TokenSerializer(caller(request).tokens.order_by("id"), many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        body = validated(TokenSerializer, request.data)
        secret = accounts.create_token(caller(request), **body)
        token = caller(request).tokens.get(digest=accounts.digest(secret))
        return Response(NewTokenSerializer({**vars(token), "token": secret}).data, status=201)


class TokenView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revokes one of the caller's tokens, at once."""
        get_object_or_404(caller(request).tokens, pk=token_id).delete()
        return Response(status=204)


class AccountsView(APIView):
    @extend_schema(responses=AccountSerializer(many=True))
    def get(self, request: Request) -> Response:
        require_site_admin(request, "list accounts")
        return Response(AccountSerializer(accounts.everyone(), many=True).data)


class ResetLinkSerializer(serializers.Serializer):
    link = serializers.URLField(help_text="It cannot be shown again.")
    expires_at = serializers.DateTimeField()


class ResetLinkView(APIView):
    @extend_schema(request=None, responses={201: ResetLinkSerializer})
    def post(self, request: Request, user_id: int) -> Response:
        """A one-use link with which the account's owner sets a new password."""
        require_site_admin(request, "reset a password")
        link, address = resets.make_link(get_object_or_404(User, pk=user_id), link_base(request))
        return Response(ResetLinkSerializer({**vars(link), "link": address}).data, status=201)


class ForgottenSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)


class ForgottenPasswordView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(request=ForgottenSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mails a link to the account's address, if it has one. 409 if the server sends no mail."""
        body = validated(ForgottenSerializer, request.data)
        resets.mail_link(**body)
        return Response(status=204)


class ResetSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=100, help_text="The last part of the link.")
    password = serializers.CharField(trim_whitespace=False)


class NewAccessSerializer(serializers.Serializer):
    username = serializers.CharField()
    token = serializers.CharField()


class ResetView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(request=ResetSerializer, responses=NewAccessSerializer)
    def post(self, request: Request) -> Response:
        """Sets the password, ends the account's sessions, and replaces its tokens with a new one."""
        body = validated(ResetSerializer, request.data)
        user = resets.reset(**body)
        return Response({"username": user.username, "token": accounts.create_token(user)})
