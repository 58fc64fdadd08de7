import json

import psutil
import pytest
from safetensors import safe_open

from annotator.jobs.leases import due_jobs
from annotator.jobs.models import Job, Kind
from annotator.labeling import series
from annotator.projects.models import Project
from annotator.training import fine_tuning, versions
from annotator.training.models import Version
from modeling import learning
from modeling.refined.fine_tuning import History
from tests.app.sample import ENTITIES, documents, json_lines, stored, truth, work, work_all
from tests.live import serve, wait_until
from worker.fine_tuning import SHOWN_LOSSES, loss_curve
from worker.tasks import attempt_job


def fine_tunings():
    return Job.objects.filter(kind=Kind.FINE_TUNE).order_by("id")


def saved_losses(checkpoint):
    with safe_open(checkpoint, "np") as file:
        return json.loads(file.metadata()["notes"])["history"]["losses"]


@pytest.fixture
def taught(admin, with_kb):
    admin.send("documents", [*documents(24, labelled=True), *documents(10, "new")])
    admin.send("documents", documents(6, "test", labelled=True), role="test")
    work_all()
    return Project.objects.get()


@pytest.mark.parametrize(
    ("budget", "automatic", "started_at"),
    [(60, True, []), (200, True, [200]), (800, True, [200, 400, 800]), (800, False, [])],
)
def test_milestones_start_one_fine_tuning_each_and_spare_a_small_budget(admin, budget, automatic, started_at):
    project = Project.objects.get()
    project.budget, project.auto_fine_tune = budget, automatic
    for project.spent in range(0, budget + 1, 20):
        fine_tuning.start_if_due(project, Version(labels=project.spent, spent=project.spent))
        fine_tunings().update(state="cancelled")
    assert [job.arguments["spent"] for job in fine_tunings()] == started_at


def test_the_live_loop_runs_the_tensor_model_whatever_the_project_will_export(admin, taught):
    Project.objects.update(model="combined")
    admin.label(5)
    assert [(p["model"], p["labels"]) for p in admin.get("./curve/").json()["points"]][-1] == ("tensor", 29)


def test_the_recommendation_follows_the_held_out_training_labels(admin, taught):
    assert admin.get("./models/").json()["recommended"] == "tensor"
    shares = {"tensor": 0.7, "refined": 0.6, "combined": 0.8}
    scores = {model: {"labels": 10, "accuracy": share, "loss": 1} for model, share in shares.items()}
    live = versions.latest(taught)
    taught.versions.create(
        series=live.series, number=9, model="refined", labels=24, spent=0, fold_scores=scores
    )
    assert fine_tuning.recommended_model(taught) == "combined"
    assert versions.latest(taught) == live


@pytest.mark.parametrize("steps", [1, 26, 1001])
def test_the_loss_curve_ends_on_the_loss_that_the_progress_shows(steps):
    losses = [float(step % 7) for step in range(steps)]
    curve = loss_curve(losses)
    assert len(curve) <= SHOWN_LOSSES
    assert curve[-1] == (steps, pytest.approx(History(losses=losses).loss, abs=1e-4))


def test_a_retried_fine_tuning_says_that_it_is_preparing(admin, taught, monkeypatch):
    job, said = admin.post("./fine-tuning/").json()["job"], []
    fine_tunings().update(result={"steps": 9})
    admin.post(f"jobs/{job}/cancel/")
    admin.post(f"jobs/{job}/retry/")
    monkeypatch.setattr("worker.fine_tuning._stages", lambda *_: said.append(fine_tunings().get().step) or [])
    attempt_job(job)
    assert said == ["Preparing to fine-tune"]


@pytest.mark.slow
def test_a_fine_tuning_waits_for_the_gpu_queue_and_is_shown_no_audit_document(admin, with_pool, monkeypatch):
    shown = set()

    def started(corpus, labels, settings, *, pool, **options):
        shown.update(span.document for span in [*labels, *pool])
        return learning.fine_tuning(corpus, labels, settings, pool=pool, **options)

    monkeypatch.setattr("worker.fine_tuning.fine_tuning", started)
    admin.patch("./", {"budget": 30, "audit_share": 0.2})
    work_all()
    admin.label(30)
    admin.post("./fine-tuning/")
    work()
    assert [(job.queue, job.state) for job in fine_tunings()] == [("gpu", "queued")]

    work_all()
    aside = {span.document for span in series.load(series.current(Project.objects.get())).aside}
    assert shown and aside and not shown & aside
    models = admin.get("./models/").json()["models"]
    assert [(model["labels"], model["n"]) for model in models] == [(24, 6)] * 3


@pytest.mark.slow
def test_a_fine_tuning_pauses_for_retrains_keeps_its_labels_and_stores_two_versions(
    admin, taught, settings, django_capture_on_commit_callbacks
):
    settings.TRAIN_QUEUE = "gpu"
    job = admin.post("./fine-tuning/").json()["job"]
    assert admin.post("./fine-tuning/").json()["job"] == job
    admin.label(5)
    attempt_job(job)
    paused = admin.get("./fine-tuning/").json()["job"]
    assert (paused["state"], paused["result"]["steps"]) == ("queued", 1) and "loss" in paused["step"]
    assert due_jobs().first().kind == Kind.TRAIN

    assert admin.post(f"jobs/{job}/cancel/").json()["state"] == "cancelled"
    work_all()
    admin.label(5)
    assert [model["model"] for model in admin.get("./models/").json()["models"]] == ["tensor"]

    admin.post(f"jobs/{job}/retry/")
    with django_capture_on_commit_callbacks(execute=True):
        work_all()
    found = admin.get("./models/").json()
    newest = [(model["model"], model["labels"], model["n"]) for model in found["models"]]
    assert newest == [("tensor", 34, 6), ("refined", 29, 6), ("combined", 29, 6)]
    assert all(model["fold"]["labels"] and model["accuracy"] >= 0.8 for model in found["models"])
    assert admin.get("./errors/?model=combined").json()["n"] == 6
    assert not Job.objects.get(pk=job).files and not stored("checkpoints")


@pytest.mark.slow
def test_a_fine_tuning_resumes_from_its_checkpoint_after_its_worker_is_killed(tmp_path):
    files = {"kb": ENTITIES, "documents": [*documents(36, labelled=True), *documents(10, "new")]}
    with serve(tmp_path / "data") as server:
        project = server.api.post("projects/", json={"name": "Killed", "budget": 5}).json()["id"]
        for what, rows in files.items():
            (tmp_path / f"{what}.jsonl").write_bytes(json_lines(rows))
            server.upload(project, what, tmp_path / f"{what}.jsonl")
        wait_until(lambda: not server.api.get(f"projects/{project}/fine-tuning/").json()["obstacle"])
        job = server.api.post(f"projects/{project}/fine-tuning/").json()["job"]

        def saved():
            [(files,)] = server.sql("SELECT files FROM jobs_job WHERE id = %s", job)
            name = json.loads(files or "{}").get("checkpoint.safetensors")
            return name and tmp_path / "data" / "files" / name

        wait_until(saved)
        workers = psutil.Process(server.process.pid).children()
        (worker,) = (child for child in workers if "gpu" in child.cmdline())
        for process in [*worker.children(recursive=True), worker]:
            process.kill()
        first = saved()
        losses = saved_losses(first)

        assignment = server.next_assignment(project)
        server.api.put(f"assignments/{assignment['id']}/answer/", json=truth(assignment)).raise_for_status()
        wait_until(lambda: saved() != first)
        # An attempt saves after its first step, so one that had started over would have a single loss.
        assert saved_losses(saved())[:-1] == losses

        server.wait_for_job(job)
        listed = server.api.get(f"projects/{project}/versions/").json()
        assert [(v["model"], v["labels"]) for v in listed[-2:]] == [("refined", 36), ("combined", 36)]
