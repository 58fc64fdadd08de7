"""Redis and PostgreSQL going away, and coming back."""

import httpx2
import pytest

from tests.servers import needs_servers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("faults"), needs_servers]


@pytest.fixture
def site(deployed):
    return deployed


def probe(site, path):
    response = httpx2.get(site.url + path, timeout=60, trust_env=False)
    return response.status_code, response.json()


def test_redis_is_emptied_and_then_restarted(site, team, hold_training):
    training = hold_training()
    with site.redis.connect() as broker:
        broker.flushall()
    training.release()
    team.wait_for_training()

    training = hold_training()
    site.redis.stop()
    try:
        training.release()
        team.wait_for_answers(5)
        status, report = probe(site, "/readyz")
        assert (status, report["broker"]) == (200, False)
    finally:
        site.redis.start()
    team.wait_for_training()
    team.check()
    assert probe(site, "/readyz")[1]["broker"]


def test_postgresql_crashes_and_is_restarted(site, team, hold_training):
    training = hold_training()
    site.postgres.stop()
    try:
        training.release()
        assert [probe(site, path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
        assert not site.is_healthy("web")
    finally:
        site.postgres.start()

    team.wait_for_an_answer_in_flight()
    site.postgres.stop()
    site.postgres.start()
    team.wait_for_training()
    team.check()
    assert all(map(site.is_healthy, site.processes))
