import errno
import io
import logging
import os

import psycopg
import pytest
from botocore.exceptions import EndpointConnectionError
from django.utils import timezone

from annotator.jobs import scratch, services
from annotator.jobs.leases import LEASE, Lost, Postponed, claim, discard_abandoned_scratch, due_jobs, reclaim
from annotator.jobs.models import QUEUES, Job, Kind
from annotator.projects.models import Project
from modeling.errors import InputError
from tests.app.sample import work


@pytest.fixture
def job(admin):
    return services.enqueue(Kind.SELECT, Project.objects.get())


def run_raising(monkeypatch, job, errors):
    errors = iter(errors)

    def handler(lease):
        if error := next(errors, None):
            raise error
        lease.finish()

    monkeypatch.setattr("worker.selection.select_mentions", handler)
    work()
    job.refresh_from_db()


def test_a_job_delivered_twice_is_claimed_once(job):
    with claim(job.pk) as first, claim(job.pk) as second:
        assert first and not second


def test_a_live_job_is_left_alone_and_a_silent_one_can_write_no_more(job):
    with claim(job.pk) as silent:
        reclaim(QUEUES)
        silent.renew()
        Job.objects.update(lease_until=timezone.now())
        reclaim(QUEUES)
        with claim(job.pk) as successor:
            with pytest.raises(Lost):
                silent.finish(by="silent")
            successor.finish(by="successor")
    assert Job.objects.get().result == {"by": "successor"}


def test_waiting_jobs_coalesce_and_wait_for_the_running_one(job):
    assert services.enqueue(Kind.SELECT, job.project) == job
    with claim(job.pk):
        assert services.enqueue(Kind.SELECT, job.project) != job
        assert not due_jobs().exists()


def test_a_crashing_job_fails_after_three_attempts_and_can_be_retried(admin, job, monkeypatch):
    run_raising(monkeypatch, job, [RuntimeError("no luck")] * 3)
    assert (job.state, job.attempt) == ("failed", 3)
    assert "no luck" in admin.status()["jobs"][0]["error"]

    assert admin.post(f"jobs/{job.pk}/retry/").json()["state"] == "queued"
    work()
    assert admin.get(f"jobs/{job.pk}/").json().items() >= {"state": "done", "error": None}.items()


def test_a_users_mistake_fails_a_job_at_once_and_a_restart_tries_again(job, monkeypatch):
    run_raising(monkeypatch, job, [InputError("The cause.")])
    assert (job.state, job.attempt, job.error) == ("failed", 1, "The cause.")
    services.retry_routine_failures(QUEUES)
    assert list(due_jobs()) == [job]


def test_slices_cost_no_attempts(job, monkeypatch):
    run_raising(monkeypatch, job, [Postponed()] * 5)
    assert (job.state, job.failures) == ("done", 0)


def test_a_queue_is_stalled_until_a_worker_shows_itself(admin, job):
    assert admin.status()["stalled_queues"] == ["quick"]
    services.announce_worker(["quick"])
    assert admin.status()["stalled_queues"] == []


def test_a_background_job_comes_last_and_makes_way_for_its_queue_and_for_imports(admin, job):
    project = job.project
    comparison = services.enqueue(Kind.COMPARE, project)
    encoding = services.enqueue(Kind.ENCODE, project)
    assert list(due_jobs().filter(queue="gpu")) == [encoding, comparison]

    with claim(comparison.pk) as lease:
        assert lease.is_in_the_way()
        services.cancel(encoding)
        services.enqueue(Kind.FINE_TUNE, project)
        assert not lease.is_in_the_way()
        services.enqueue(Kind.IMPORT_KB, project)
        assert lease.is_in_the_way()
        services.cancel(comparison)
        with pytest.raises(Lost):
            lease.is_in_the_way()


def test_a_worker_on_another_host_is_judged_by_its_lease_alone(job, settings, tmp_path):
    with claim(job.pk) as lease:
        settings.DATA_DIR = tmp_path
        reclaim(QUEUES)
        lease.renew()


def test_a_dead_workers_job_is_requeued_at_once_and_then_its_scratch_goes(job):
    folder = scratch.folder_named("dead")
    folder.mkdir(parents=True)
    Job.objects.update(state="running", holder="dead", lease_until=timezone.now() + LEASE)
    discard_abandoned_scratch()
    reclaim(QUEUES)
    assert list(due_jobs()) == [job]
    with scratch.scratch_folder() as live:
        discard_abandoned_scratch()
        assert live.exists() and not folder.exists()


def caused_by(cause):
    error = InputError("The cache cannot be used.")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "the disk is full"),
        (ValueError("An IO error occurred: 'No space left on device (os error 28)'"), "the disk is full"),
        (caused_by(OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))), "the disk is full"),
        (psycopg.errors.AdminShutdown(), "the database is not available"),
        (EndpointConnectionError(endpoint_url="http://storage.test"), "the file storage is not available"),
    ],
)
def test_an_outage_costs_no_attempts_and_is_named(job, monkeypatch, error, words):
    for _ in range(4):
        run_raising(monkeypatch, job, [error])
        assert (job.state, job.failures) == ("queued", 0) and words in job.step
        Job.objects.update(due_at=timezone.now())
    run_raising(monkeypatch, job, [])
    assert job.state == "done"


def test_every_record_from_within_a_job_names_it_and_its_project(job, monkeypatch):
    (handler,) = (handler for handler in logging.getLogger().handlers if handler.name == "stderr")
    monkeypatch.setattr(handler, "stream", io.StringIO())
    with claim(job.pk):
        logging.getLogger("library").warning("inside")
    logging.getLogger("library").warning("outside")
    inside, outside = handler.stream.getvalue().splitlines()
    assert inside.endswith(f"library [job {job.pk} (select, project {job.project_id})]: inside")
    assert outside.endswith("library: outside")


def test_a_knowledge_base_without_documents_starts_no_selection(with_kb):
    assert [job.kind for job in Job.objects.all()] == [Kind.IMPORT_KB]
