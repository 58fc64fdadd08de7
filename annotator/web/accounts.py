"""The first admin, signing in, lost passwords, and a user's own account."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from annotator.projects import resets
from annotator.projects.accounts import create_first_admin, everyone, setup_link_is_valid
from annotator.projects.services import visible_projects
from annotator.projects.signing_in import sign_in
from annotator.web.forms import NewAccountForm, NewPasswordForm, PasswordForm, UsernameForm
from modeling.errors import InputError


@never_cache
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not setup_link_is_valid(token):
        return render(request, "web/used_link.html", status=410)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        fields = form.cleaned_data
        try:
            admin = create_first_admin(token=token, username=fields["username"], password=fields["password"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            sign_in(request, admin)
            # On a new server the only project, if any, is the demo.
            demo = visible_projects(admin).last()
            return redirect("project", demo.pk) if demo else redirect("projects")
    return render(request, "web/first_admin.html", {"form": form})


class SignInView(LoginView):
    template_name = "web/sign_in.html"
    redirect_authenticated_user = True


def throttled(request: HttpRequest, *_: object) -> HttpResponse:
    """What django-axes answers in place of a view that was given too many wrong passwords."""
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    detail = f"Too many wrong passwords were given for this account. Try again in {seconds // 60} minutes."
    response = (
        JsonResponse({"detail": detail}, status=429)
        if request.path.startswith("/api/")
        else render(request, "web/throttled.html", {"detail": detail}, status=429)
    )
    response["Retry-After"] = seconds
    return response


def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = UsernameForm(request.POST or None) if settings.SENDS_MAIL else None
    if form and form.is_valid():
        resets.mail_link(**form.cleaned_data)
        messages.info(request, "If that account has an e-mail address, a link is on its way there.")
        return redirect("forgotten-password")
    return render(request, "web/forgotten_password.html", {"form": form})


@never_cache
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since mail programs open links to preview them."""
    link = resets.find(secret)
    if link is None:
        return render(request, "web/used_reset.html", status=410)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        try:
            sign_in(request, resets.reset(secret, form.cleaned_data["password"]))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.info(request, "Your password is changed.")
            return redirect("projects")
    return render(request, "web/reset.html", {"form": form, "owner": link.user})


class AccountView(SuccessMessageMixin, PasswordChangeView):
    template_name = "web/account.html"
    form_class = PasswordForm
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, sends_mail=settings.SENDS_MAIL)


@login_required
def all_accounts(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    return render(request, "web/accounts.html", {"accounts": everyone()})
