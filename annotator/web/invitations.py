"""Where an invitation's link leads."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.projects import invitations
from annotator.projects.signing_in import sign_in
from annotator.web.forms import NewAccountForm
from modeling.errors import InputError


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since mail programs open links to preview them."""
    invitation = invitations.find(secret)
    if invitation is None:
        return render(request, "web/used_invitation.html", status=410)
    form = NewAccountForm(request.POST if request.method == "POST" else None)
    try:
        if request.user.is_authenticated:
            if form.is_bound:
                return redirect("project", invitations.accept(secret, request.user).pk)
        elif form.is_valid():
            fields = form.cleaned_data
            user, project = invitations.sign_up(
                secret, username=fields["username"], password=fields["password"]
            )
            sign_in(request, user)
            return redirect("project", project.pk)
    except InputError as error:
        form.add_error(None, str(error))
    return render(request, "web/join.html", {"form": form, "invitation": invitation})
