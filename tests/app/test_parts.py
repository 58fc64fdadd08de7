"""Encoding and linking that are split into parts."""

import json

import pytest
from django.core.files.storage import default_storage

from annotator.jobs import services
from annotator.jobs.leases import claim, due_jobs
from annotator.jobs.models import Job, Kind
from annotator.projects.models import Project
from tests.app.sample import documents, work, work_all
from worker.tasks import attempt_job


def step(queue):
    attempt_job(due_jobs().filter(queue=queue).first().pk)


def shown(admin, job):
    return admin.get(f"jobs/{job}/").json()


@pytest.fixture
def encoding(admin, with_kb, settings, monkeypatch, tmp_path):
    """An encoding that has just been split."""
    monkeypatch.setenv("TIGHTLINK_CACHE_DIR", str(tmp_path))
    settings.PART_CHARACTERS = 300
    admin.upload("documents", documents(12))
    step("gpu")
    return Job.objects.get(kind=Kind.ENCODE)


def test_parts_run_side_by_side_and_show_as_one_job_with_one_progress(admin, encoding):
    first, second, *_ = due_jobs()
    assert encoding not in due_jobs() and first.parent == second.parent == encoding
    with claim(first.pk) as one, claim(second.pk) as other:
        one.postpone()
        other.postpone()

    seen = []
    while (job := shown(admin, encoding.pk))["state"] == "running":
        assert not any(listed["kind"] == "encode_part" for listed in admin.get("./jobs/").json())
        seen.append(job["progress"])
        step("gpu")
    assert job["state"] == "done" and seen == sorted(set(seen)) and len(seen) == encoding.parts.count() + 1


def test_a_short_job_goes_ahead_of_the_parts_that_wait(encoding):
    other = Project.objects.create(name="Other", budget=1)
    short = services.enqueue(Kind.ENCODE, other)
    assert due_jobs().first() == short


def test_cancelling_stops_every_part_and_a_retry_does_only_what_is_left(admin, encoding):
    count = encoding.parts.count()
    step("gpu")
    assert admin.post(f"jobs/{encoding.pk}/cancel/").json()["state"] == "cancelled"
    assert not due_jobs().exists()
    admin.post(f"jobs/{encoding.pk}/retry/")
    step("gpu")
    assert encoding.parts.count() == count - 1


def test_a_part_that_keeps_crashing_fails_the_job_with_its_error(admin, encoding, monkeypatch):
    monkeypatch.setattr("worker.encoding.encode_part", lambda lease: 1 / 0)
    work_all()
    assert "ZeroDivisionError" in shown(admin, encoding.pk)["error"]
    assert sum(part.attempt for part in encoding.parts.all()) == 3


def test_parts_for_data_that_has_changed_are_planned_anew(admin, encoding):
    admin.upload("documents", documents(14, "more"))
    work_all()
    assert {part.arguments["series"] for part in encoding.parts.all()} == {Project.objects.get().series}
    assert len(admin.get("./curve/").json()["points"]) == 1


def test_linking_in_parts_gives_the_same_file_even_if_a_parts_result_is_lost(admin, with_kb, settings):
    admin.send(
        "documents", [*documents(2, "known", True), {"id": "bare", "text": "Nothing."}, *documents(12)]
    )
    work_all()
    whole = admin.download(admin.export("links"))

    settings.PART_MENTIONS = 4
    job = Job.objects.get(pk=admin.post("./exports/", {"kind": "links"}).json()["job"])
    for _ in range(4):
        step("bulk")
    assert [part.state for part in job.parts.all()] == ["done"] * 3
    default_storage.delete(job.parts.get(part=2).output)
    work()
    in_parts = admin.download(shown(admin, job.pk))

    def rounded(content):
        return [json.loads(line, parse_float=lambda x: round(float(x), 4)) for line in content.splitlines()]

    assert rounded(in_parts) == rounded(whole)
