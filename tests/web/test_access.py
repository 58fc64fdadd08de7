"""What pages offer to whom. tests/security/test_routes.py has who may open them."""

import pytest
from django.urls import reverse


def test_an_expert_is_offered_no_page_for_admins(visit_as, project):
    assert "dashboard" not in visit_as("expert").get(reverse("label", args=[project.pk])).text


def test_an_outsider_is_told_how_to_join_a_project(visit_as):
    listing = visit_as("outsider").get(reverse("projects")).text
    assert "Planets" not in listing
    assert "Ask the admin" in listing


@pytest.mark.parametrize("who", ["site-admin", "admin"])
def test_only_a_site_admin_is_offered_a_new_project_and_the_accounts(visit_as, who):
    page = visit_as(who).get(reverse("projects")).text
    assert ("New project" in page) == (reverse("accounts") in page) == (who == "site-admin")


def test_a_huge_project_number_is_not_found(visit_as):
    response = visit_as("site-admin").get(f"/projects/{10**30}/label/")
    assert response.status_code == 404
    assert "There is no such page" in response.text
