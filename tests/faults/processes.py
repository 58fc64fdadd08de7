"""Finding a site's processes, among those that the tests started, and catching one in the middle of a job."""

from contextlib import suppress

import psutil

from tests.stack import Stack


def web_server(site):
    return psutil.Process((site.processes["web"] if isinstance(site, Stack) else site.process).pid)


def processes_of(site):
    roots = site.processes.values() if isinstance(site, Stack) else [site.process]
    found = []
    for root in roots:
        with suppress(psutil.NoSuchProcess):
            found += [psutil.Process(root.pid), *psutil.Process(root.pid).children(recursive=True)]
    return found


def _has(process, word):
    with suppress(psutil.NoSuchProcess):
        return word in process.cmdline()


def job_runner(site, queue):
    """The child in which the queue's worker runs its jobs, or None while that is being replaced."""
    with suppress(psutil.NoSuchProcess):
        children = [
            child for worker in processes_of(site) if _has(worker, queue) for child in worker.children()
        ]
        return next((child for child in children if _has(child, "--billiard-fork")), None)


def running_job(site, project, kind):
    """Its id and its attempt."""
    query = "SELECT id, attempt FROM jobs_job WHERE project_id = %s AND kind = %s AND state = 'running'"
    return next(iter(site.sql(query, project, kind)), None)


def freeze_in_training(team, other_than=()):
    """Stops the runner while it holds a training job, so that a fault is sure to strike one.

    Returns the process, and the job's id and attempt.
    """

    def caught():
        held = running_job(team.site, team.project, "train")
        if not held or held in other_than or not (runner := job_runner(team.site, "quick")):
            return None
        runner.suspend()
        if running_job(team.site, team.project, "train") == held:
            return runner, held
        return runner.resume()

    return team.wait_until(caught)


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
