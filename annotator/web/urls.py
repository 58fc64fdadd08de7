"""Addresses of the pages."""

from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.web import accounts, data, exports, insights, invitations, projects

project_patterns = [
    path("", projects.home, name="project"),
    path("label/", projects.label, name="label"),
    path("dashboard/", insights.dashboard, name="dashboard"),
    path("insights/", insights.insights, name="insights"),
    path("review/", projects.admin_page, {"template": "web/review.html"}, name="review"),
    path("history/", projects.admin_page, {"template": "web/history.html"}, name="history"),
    path("data/", data.page, name="data"),
    path("members/", projects.admin_page, {"template": "web/members.html"}, name="members"),
    path("export/", exports.export, name="export"),
    path("settings/", projects.settings, name="settings"),
]

urlpatterns = [
    path("", projects.index, name="projects"),
    path("projects/new/", projects.new, name="new-project"),
    path("projects/<int:project_id>/", include(project_patterns)),
    path("setup/<str:token>/", accounts.first_admin, name="first-admin"),
    path("join/<str:secret>/", invitations.join, name="join"),
    path("sign-in/", accounts.SignInView.as_view(), name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("account/", accounts.AccountView.as_view(), name="account"),
    path("accounts/", accounts.all_accounts, name="accounts"),
    path("forgotten-password/", accounts.forgotten_password, name="forgotten-password"),
    path("reset/<str:secret>/", accounts.reset, name="reset"),
]
