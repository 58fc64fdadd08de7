"""The cast: an admin, two experts and an outsider."""

import pytest

from tests.app.sample import ENTITIES, Person, documents


@pytest.fixture
def admin(db):
    """A site admin with an empty project that spends nothing on audit."""
    admin = Person("admin", site_admin=True)
    admin.project = admin.post("projects/", {"name": "Typhoons", "budget": 10, "audit_share": 0}).json()["id"]
    return admin


def _expert(admin, username):
    expert = Person(username, admin.project)
    admin.post("./members/", {"username": username, "role": "expert"})
    return expert


@pytest.fixture
def expert(admin):
    return _expert(admin, "expert")


@pytest.fixture
def colleague(admin):
    return _expert(admin, "colleague")


@pytest.fixture
def outsider(admin):
    return Person("outsider", admin.project)


@pytest.fixture
def with_kb(admin):
    assert admin.upload("kb", ENTITIES)["state"] == "done"


@pytest.fixture
def with_pool(admin, with_kb):
    assert admin.upload("documents", documents(50))["state"] == "done"
