"""The forecast, thresholds, errors, label checks, explanations and comparisons, through the API."""

import pytest

from annotator.jobs import services as jobs
from annotator.jobs.leases import due_jobs
from annotator.jobs.models import Job, Kind
from annotator.labeling.models import Review
from annotator.projects.models import Project
from tests.app.sample import documents, work, work_all
from worker.tasks import attempt_job


def labelled(id, text, entity, **mention):
    return {"id": id, "text": text, "mentions": [{"start": 4, "end": 11, "entity": entity} | mention]}


SLIP = labelled("slip", "The Typhoon took off from runway 99.", "sub")
HARD = [
    labelled("unlisted", "The Typhoon took off from runway 1.", "sub", candidates=[{"id": "007"}]),
    labelled("nil", "The Typhoon took off from runway 2.", None),
]


@pytest.fixture
def imported(admin, with_kb):
    """A fully labelled pool with one slip in it, and a test set with two mentions that must go wrong."""
    admin.send("documents", [*documents(60, labelled=True), SLIP])
    admin.send("documents", [*documents(24, "test", labelled=True), *HARD], role="test")
    work_all()


def test_before_the_first_linker_every_page_has_its_answer_and_no_job_starts(admin):
    assert admin.get("./forecast/").json().items() >= {"verdict": "too_early", "points": []}.items()
    assert admin.get("./thresholds/").json().items() >= {"suggested": None, "points": []}.items()
    assert admin.get("./errors/").json() == {"version": None, "model": None, "n": 0, "kinds": []}
    assert admin.get("./models/").json() == {"recommended": None, "models": []}
    assert admin.get("./comparison/").json()["obstacle"]
    for resource in ("label-check", "explanations", "comparison", "fine-tuning"):
        assert admin.post(f"./{resource}/").status_code == 409


@pytest.mark.parametrize(
    "query", ["forecast/?goal=85", "forecast/?goal=nan", "thresholds/?target=0", "errors/?model=x"]
)
def test_a_bad_query_is_refused_by_name(admin, query):
    response = admin.get(f"./{query}")
    assert (response.status_code, list(response.json())) == (400, [query.split("?")[1].split("=")[0]])


def test_the_forecast_answers_for_the_goal_that_the_admin_picks(admin, imported):
    modest, perfect = (admin.get(f"./forecast/?goal={goal}").json() for goal in (0.5, 1))
    assert (modest["verdict"], modest["labels_needed"]["high"], modest["n"]) == ("reached", 0, 26)
    assert perfect["verdict"] != "reached" and perfect["labels_needed"]["likely"] is None
    first, *_, last = perfect["points"]
    assert (first["labels"], last["labels"], last["spent"]) == (61, 4 * 61, 3 * 61)
    assert first["accuracy"]["low"] < 24 / 26 < first["accuracy"]["high"]


def test_errors_are_counted_by_kind_with_their_passages(admin, imported):
    kinds = {kind["cause"]: kind for kind in admin.get("./errors/").json()["kinds"]}
    counts = {cause: kind["count"] for cause, kind in kinds.items()}
    assert counts["wrong_nil"] == 1 and sum(counts.values()) == 2
    (example,) = kinds["wrong_nil"]["examples"]
    assert (example["document"], example["passage"]["mention"], example["expected"]) == ("nil", "Typhoon", [])
    assert example["answer"] == [{"id": "jet", "name": "Eurofighter Typhoon"}]


def test_a_check_queues_the_slip_and_suggests_a_threshold_that_the_test_set_only_scores(admin, imported):
    check = admin.get("./label-check/").json()
    assert (check["labels"], check["suspects"]) == (61, 1)
    suspect = Review.objects.get()
    assert suspect.pick.document.key == "slip" and "Eurofighter Typhoon" in suspect.reason

    found = admin.get("./thresholds/?target=0.95").json()
    # 60 of 61 held-out labels are right, so none is needed, although the test set falls short of the target.
    assert (found["suggested"], found["held_out_labels"]) == (0, 61)
    assert found["points"][0]["accuracy"]["value"] == 24 / 26


@pytest.mark.slow
def test_labels_are_checked_again_only_once_they_have_grown(admin, with_kb):
    admin.send("documents", [*documents(40, labelled=True), *documents(30, "new")])
    admin.patch("./", {"budget": 30, "retrain_every": 10})
    work_all()
    checked = []
    for _ in range(3):
        admin.label(10)
        work_all()
        checked.append(admin.get("./label-check/").json()["labels"])
    assert checked == [40, 60, 70]


def test_an_explanation_agrees_with_the_stored_prediction(admin, imported):
    version = admin.get("./errors/").json()["version"]
    stored = admin.get(f"./versions/{version}/predictions/").json()[1]
    place = {key: stored[key] for key in ("document", "start", "end")}
    found = admin.finish(admin.post("./explanations/", place))["result"]
    assert (found["entity"], found["expected"][0]["id"], found["trained_on"]) == ("sub", "sub", False)
    assert found["candidates"][0]["probability"] == pytest.approx(stored["confidence"], abs=1e-3)
    assert "explain" not in {job["kind"] for job in admin.status()["jobs"]}

    assert admin.finish(admin.post("./explanations/", {"text": "TYPH"}))["result"]["trained_on"]
    assert "No mention" in admin.finish(admin.post("./explanations/", {"text": "Tornado"}))["error"]
    assert "has no mention" in admin.finish(admin.post("./explanations/", place | {"end": 9}))["error"]
    assert admin.post("./explanations/", {"document": "d1"}).status_code == 400


def test_a_pool_with_an_unlabelled_mention_cannot_be_compared(admin, imported):
    admin.upload("documents", documents(1, "bare"))
    refused = admin.post("./comparison/")
    assert refused.status_code == 409 and "label on every mention" in refused.json()["detail"]


def test_a_comparison_makes_way_and_gives_the_same_curves_when_its_worker_is_replaced(
    admin, imported, monkeypatch
):
    body = {"strategies": ["auto", "random"], "budget": 20, "seeds": 1}
    admin.post("./comparison/", body)
    assert admin.post("./comparison/", body).status_code == 409
    work_all()
    undisturbed = admin.get("./comparison/").json()["curves"]
    assert [(c["strategy"], [p["labels"] for p in c["points"]]) for c in undisturbed] == [
        ("auto", [0, 10, 20]),
        ("random", [0, 10, 20]),
    ]

    job = Job.objects.get(pk=admin.post("./comparison/", body).json()["job"])
    while job.state == "queued":
        encoding = jobs.enqueue(Kind.ENCODE, Project.objects.get())
        attempt_job(job.pk)
        assert due_jobs().first() == encoding
        attempt_job(encoding.pk)
        had, _ = job.result, job.refresh_from_db()
        if job.result and not had:
            monkeypatch.setattr("worker.background._paused", {})
    assert (job.state, job.failures) == ("done", 0) and job.attempt > 6
    assert admin.get("./comparison/").json()["curves"] == undisturbed


@pytest.mark.slow
def test_a_comparison_does_not_mix_the_results_of_different_data(admin, imported):
    job = admin.post("./comparison/").json()["job"]
    admin.send("documents", documents(2, "more", labelled=True))
    work()
    work_all()
    assert "data has changed" in admin.get(f"jobs/{job}/").json()["error"]
