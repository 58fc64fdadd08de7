"""Processes that are killed, and jobs that are handed out twice."""

import subprocess
from contextlib import contextmanager

import pytest
from celery import Celery

from annotator.jobs.broker import TASK_NAME
from tests.app.sample import documents
from tests.faults.processes import kill, web_server
from tests.live import TIGHTLINK
from tests.stack import Stack
from tests.team import upload

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("faults")]


def job_row(site, job):
    return site.sql("SELECT state, attempt, error FROM jobs_job WHERE id = %s", job)[0]


def test_the_web_server_is_killed(site, team, hold_training):
    """`serve` takes its workers with it, and gunicorn's are killed first."""
    server, training = web_server(site), hold_training()
    if isinstance(site, Stack):
        team.wait_for_an_answer_in_flight()
        kill(*server.children())
        team.wait_for_answers(3)
    team.wait_for_an_answer_in_flight()
    kill(server)
    if isinstance(site, Stack):
        training.release()
    else:
        site.process.wait()
        site.start(int(site.url.rpartition(":")[2]))
    # Each expert may yet count one answer that the old server acknowledged.
    team.wait_for_answers(5)
    assert web_server(site).pid != server.pid
    team.check()


def test_a_worker_is_killed_while_it_trains(site, team, hold_training):
    training = hold_training()
    kill(training.process.parent(), training.process)
    team.wait_for_training()
    team.check()
    assert job_row(site, training.job)[:2] == ("done", 2)


def test_a_job_that_always_kills_its_worker_fails_and_the_next_one_runs(site, team, hold_training):
    first = hold_training()
    second = hold_training(after=first.process.kill)
    third = hold_training(after=second.process.kill)
    third.process.kill()
    assert first.job == second.job == third.job
    team.wait_for_training()
    team.check(failed_jobs=[first.job])
    _, attempts, error = job_row(site, first.job)
    assert attempts == 3 and "tried 3 times" in error


@contextmanager
def second_worker(site, heartbeat):
    command = [*TIGHTLINK, "worker", "--queues", "quick,bulk", "--heartbeat", heartbeat]
    with subprocess.Popen(command, env=site.env) as worker:
        try:
            yield
        finally:
            worker.terminate()


def test_jobs_are_delivered_twice(site, team, tmp_path):
    """Idle workers of one queue both find a due job. With Redis, every message is also sent again."""

    def deliver_again():
        query = "SELECT id, queue FROM jobs_job WHERE project_id = %s ORDER BY id DESC LIMIT 3"
        for job, queue in site.sql(query, team.project) if isinstance(site, Stack) else ():
            broker.send_task(TASK_NAME, args=[job], queue=queue)
        return True

    def versions():
        return site.sql(
            "SELECT series_id, revision FROM training_version WHERE project_id = %s", team.project
        )

    broker = Celery(broker=site.env["REDIS_URL"], set_as_current=False, fixups=[])
    with broker, second_worker(site, tmp_path / "heartbeat"):
        team.wait_until((tmp_path / "heartbeat").exists)
        wanted = len(versions()) + 4
        team.wait_until(lambda: deliver_again() and len(versions()) >= wanted)
        job = upload(site, team.project, "documents", documents(20, "more"))
        team.wait_until(lambda: deliver_again() and job_row(site, job)[0] == "done")
        team.wait_for_answers(3)
        team.check()

    assert job_row(site, job)[1] == 1
    assert site.sql("SELECT count(*) FROM corpus_upload WHERE job_id = %s", job) == [(1,)]
    assert len(versions()) == len(set(versions()))
