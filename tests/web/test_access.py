import pytest
from django.urls import reverse

from annotator.training.services import delete_project
from annotator.web.urls import project_patterns

PROJECT_PAGES = [pattern.name for pattern in project_patterns]


def statuses(client, project):
    return {
        name: client.get(reverse(name, args=[project.pk]), follow=True).status_code for name in PROJECT_PAGES
    }


def test_a_visitor_is_sent_to_sign_in_and_back(client, project):
    addresses = [reverse(name, args=[project.pk]) for name in PROJECT_PAGES]
    for address in [*addresses, *map(reverse, ["projects", "new-project", "account"])]:
        assert client.get(address).url == f"{reverse('login')}?next={address}"


@pytest.mark.parametrize("who", ["admin", "site-admin"])
def test_an_admin_opens_every_page(visit_as, project, who):
    assert statuses(visit_as(who), project) == dict.fromkeys(PROJECT_PAGES, 200)


def test_an_expert_opens_only_the_labelling_page(visit_as, project):
    expert = visit_as("expert")
    assert statuses(expert, project) == dict.fromkeys(PROJECT_PAGES, 403) | {"project": 200, "label": 200}
    assert "dashboard" not in expert.get(reverse("label", args=[project.pk])).text


def test_to_an_outsider_the_project_does_not_exist(visit_as, project):
    outsider = visit_as("outsider")
    assert statuses(outsider, project) == dict.fromkeys(PROJECT_PAGES, 404)
    listing = outsider.get(reverse("projects")).text
    assert "Planets" not in listing
    assert "Ask the admin" in listing


def test_a_deleted_project_is_gone_for_its_admin(visit_as, project):
    admin = visit_as("admin")
    delete_project(project)
    assert statuses(admin, project) == dict.fromkeys(PROJECT_PAGES, 404)


@pytest.mark.parametrize(("who", "status"), [("site-admin", 200), ("admin", 403)])
def test_only_a_site_admin_is_offered_a_new_project(visit_as, who, status):
    client = visit_as(who)
    assert client.get(reverse("new-project")).status_code == status
    assert ("New project" in client.get(reverse("projects")).text) == (status == 200)


def test_a_huge_project_number_is_not_found(visit_as):
    response = visit_as("site-admin").get(f"/projects/{10**30}/label/")
    assert response.status_code == 404
    assert "There is no such page" in response.text
