"""Processes that are killed, and jobs that are handed out twice."""

import subprocess
from contextlib import contextmanager

import pytest
from celery import Celery

from annotator.jobs.broker import TASK_NAME
from tests.app.sample import documents
from tests.faults.processes import freeze_in_training, kill, web_server
from tests.live import TIGHTLINK
from tests.stack import Stack

pytestmark = pytest.mark.slow


def job_row(site, job):
    return site.sql("SELECT state, attempt, error FROM jobs_job WHERE id = %s", job)[0]


def test_the_web_server_is_killed(site, team):
    server = web_server(site)
    if isinstance(site, Stack):
        team.wait_for_an_answer_in_flight()
        kill(*server.children())
        team.wait_for_answers(3)
    team.wait_for_an_answer_in_flight()
    kill(server)
    if not isinstance(site, Stack):
        site.start(int(site.url.rpartition(":")[2]))
    team.wait_for_answers(3)
    assert web_server(site).pid != server.pid
    team.check()


def test_a_worker_is_killed_while_it_trains(site, team):
    runner, (job, attempt) = freeze_in_training(team)
    kill(runner.parent(), runner)
    team.wait_for_training()
    team.check()
    state, attempts, _ = job_row(site, job)
    assert state == "done" and attempts > attempt


def test_a_job_that_always_kills_its_worker_fails_and_the_next_one_runs(site, team):
    # A first attempt may be over too soon to be caught, but a later one has a new process to set up.
    killed = []
    while len(killed) < 3:
        runner, held = freeze_in_training(team, other_than=killed)
        kill(runner)
        killed.append(held)
    [job] = {job for job, _ in killed}
    team.wait_for_training()
    team.check(failed_jobs=[job])
    _, attempts, error = job_row(site, job)
    assert attempts == killed[-1][1] and "tried 3 times" in error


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
        job = team.upload("documents", documents(20, "more"))
        team.wait_until(lambda: deliver_again() and job_row(site, job)[0] == "done")
        team.wait_for_answers(3)
        team.check()

    assert job_row(site, job)[1] == 1
    assert site.sql("SELECT count(*) FROM corpus_upload WHERE job_id = %s", job) == [(1,)]
    assert len(versions()) == len(set(versions()))
