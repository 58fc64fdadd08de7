"""Two sites that stay up from one fault to the next, each on a small disk of its own."""

from functools import cache

import pytest

from tests.faults.disk import small_disk
from tests.live import serve
from tests.servers import EMBEDDED, needs_servers
from tests.stack import deploy
from tests.team import labelling

SHORT_LEASE = {"TIGHTLINK_LEASE_SECONDS": "20"}


@pytest.fixture(scope="session")
def embedded():
    with small_disk() as disk:
        env = EMBEDDED | SHORT_LEASE | {"TIGHTLINK_CACHE_DIR": str(disk / "embeddings")}
        with serve(disk / "app", env=env) as site:
            yield site


@pytest.fixture(scope="session")
def deployed():
    with small_disk() as disk, deploy(disk, SHORT_LEASE) as site:
        yield site


@pytest.fixture(params=["embedded", pytest.param("deployed", marks=needs_servers)])
def site(request):
    return request.getfixturevalue(request.param)


@cache
def experts_of(site):
    return [site.client(name, "--create-admin") for name in ("ada", "ben", "cy")]


@pytest.fixture
def team(site):
    with labelling(site, experts_of(site)) as team:
        yield team
