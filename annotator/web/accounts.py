"""The first admin, signing in, and a user's own account."""

from django.contrib.auth import login
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from annotator.projects.accounts import create_first_admin, setup_link_is_valid
from annotator.projects.services import visible_projects
from annotator.web.forms import NewAccountForm, PasswordForm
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
            login(request, admin)
            # On a new server the only project, if any, is the demo.
            demo = visible_projects(admin).last()
            return redirect("project", demo.pk) if demo else redirect("projects")
    return render(request, "web/first_admin.html", {"form": form})


class SignInView(LoginView):
    template_name = "web/sign_in.html"
    redirect_authenticated_user = True


class AccountView(SuccessMessageMixin, PasswordChangeView):
    template_name = "web/account.html"
    form_class = PasswordForm
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."
