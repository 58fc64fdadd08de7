"""Two sites that stay up from one fault to the next, each on a small disk of its own."""

from functools import cache

import pytest

from tests.faults.disk import small_disk
from tests.live import serve
from tests.servers import EMBEDDED, needs_servers
from tests.stack import deploy
from tests.team import labelling
from tests.trap import Trap

# A job is left to its lease when the database crashes between granting a claim and saying so.
SHORT_LEASE = {"TIGHTLINK_LEASE_SECONDS": "30"}


@pytest.fixture(scope="package")
def trap(tmp_path_factory):
    return Trap(tmp_path_factory.mktemp("trap"))


@pytest.fixture(scope="package")
def embedded(trap):
    with small_disk() as disk:
        env = EMBEDDED | trap.env | {"TIGHTLINK_CACHE_DIR": str(disk / "embeddings")}
        with serve(disk / "app", env=env) as site:
            yield site


@pytest.fixture(scope="package")
def deployed(trap):
    with small_disk() as disk, deploy(disk, SHORT_LEASE | trap.env) as site:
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
        # No mentions are chosen while a retrain is held, so the experts need some in hand.
        queued = "SELECT count(*) FROM labeling_pick WHERE project_id = %s AND state = 'queued'"
        team.wait_until(lambda: site.sql(queued, team.project)[0][0] >= 60)
        yield team


@pytest.fixture
def hold_training(team, trap):
    """A function that waits for the team's next retrain, and holds it just before it stores its model."""

    def hold(after=lambda: None):
        trap.set("train", team.project)
        after()
        return team.wait_until(trap.catch)

    yield hold
    trap.clear()
