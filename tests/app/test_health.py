import pytest
from django.db.migrations.recorder import MigrationRecorder

from annotator.jobs.services import announce_worker
from tests.servers import free_port


def test_health_asks_nothing_of_the_database(client):
    assert client.get("/healthz").json() == {"alive": True}


@pytest.mark.django_db
def test_a_missing_broker_or_worker_is_reported_and_turns_nobody_away(client, settings):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}"
    announce_worker(["bulk"])
    response = client.get("/readyz")
    assert response.status_code == 200 and "no-store" in response["Cache-Control"]
    workers = {"quick": False, "bulk": True, "gpu": False}
    assert response.json() == {"database": True, "broker": False, "workers": workers}


@pytest.mark.django_db
def test_a_database_that_awaits_a_migration_is_not_ready(client):
    MigrationRecorder.Migration.objects.filter(app="training").delete()
    response = client.get("/readyz")
    assert (response.status_code, response.json()["database"]) == (503, False)
