import pytest
from django.test import Client

from annotator.projects.accounts import create_user
from annotator.projects.services import add_member, create_project


@pytest.fixture
def project(db):
    return create_project(creator=None, name="Planets", budget=10)


@pytest.fixture
def visit_as(project):
    """Signs a client in as one of the cast: "site-admin", "admin", "expert" or "outsider"."""

    def visit_as(who):
        user = create_user(username=who, password="a long phrase", site_admin=who == "site-admin")
        if who in ("admin", "expert"):
            add_member(project, username=who, role=who)
        client = Client()
        client.force_login(user)
        return client

    return visit_as
