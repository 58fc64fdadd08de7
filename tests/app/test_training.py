import pytest

import tightlink
from annotator.labeling import series
from annotator.labeling.models import Assignment
from annotator.projects.models import Project
from modeling import learning
from tests.app.sample import documents, work, work_all


def points(admin):
    return admin.get("./curve/").json()["points"]


def is_audit(assignment):
    return Assignment.objects.get(pk=assignment["id"]).pick.audit


@pytest.fixture
def learnt_from(monkeypatch):
    """The documents whose mentions training or selection was ever given."""
    seen = set()

    def train(corpus, labels, *rest):
        seen.update(span.document for span in labels)
        return learning.train(corpus, labels, *rest)

    def select(corpus, pool, *rest, labels, pending, linker):
        seen.update(span.document for span in [*pool, *labels, *pending])
        return learning.select(corpus, pool, *rest, labels=labels, pending=pending, linker=linker)

    monkeypatch.setattr("worker.training.train", train)
    monkeypatch.setattr("worker.selection.train", train)
    monkeypatch.setattr("worker.selection.select", select)
    return seen


@pytest.fixture
def audited(admin, learnt_from, with_pool):
    admin.patch("./", {"audit_share": 0.4})
    work_all()


def test_the_curve_grows_from_zero_labels_to_the_end_of_the_budget(admin, learnt_from, with_pool):
    admin.patch("./", {"budget": 7, "audit_share": 0.2})
    admin.upload("documents", documents(10, "test", labelled=True), role="test")
    first, *_ = admin.label(2)
    work_all()
    assert not any(map(is_audit, admin.label(5)))
    assert [(p["labels"], p["spent"], p["n"]) for p in points(admin)] == [(n, n, 10) for n in (0, 2, 5, 7)]
    assert points(admin)[-1]["accuracy"] >= 0.9

    admin.answer(first, kind="skip")
    work()
    assert points(admin)[-1]["labels"] == 6
    assert not any(document.startswith("test") for document in learnt_from)


def test_audit_answers_score_every_version_and_are_never_learnt_from(admin, learnt_from, audited):
    assert [(point["n"], point["accuracy"]) for point in points(admin)] == [(0, None)]
    learnt_from.clear()
    asked = admin.label(10)
    audits = [assignment for assignment in asked if is_audit(assignment)]

    assert [(point["n"], point["spent"]) for point in points(admin)] == [(4, 0), (4, 5), (4, 10)]
    assert points(admin)[-1]["labels"] == 6
    aside = {span.document for span in series.load(series.current(Project.objects.get())).aside}
    assert {assignment["document"] for assignment in audits} <= aside
    assert learnt_from and not learnt_from & aside
    assert {d["id"] for d in admin.exported_labels() if d.get("role") == "audit"} == {
        a["document"] for a in audits
    }

    admin.answer(audits[0], kind="not_a_mention")
    assert {point["n"] for point in points(admin)} == {3}


def test_a_skipped_audit_mention_is_shown_as_unanswered(admin, audited):
    while not is_audit(assignment := admin.take()):
        admin.answer(assignment)
    admin.answer(assignment, kind="skip")
    assert admin.status()["audit"] == {"answered": 0, "unanswered": 1}


def test_a_test_set_returns_unaudited_documents_to_the_pool_and_restarts_the_curve(
    admin, learnt_from, audited
):
    audits = {assignment["document"] for assignment in admin.label(5) if is_audit(assignment)}
    learnt_from.clear()
    admin.upload("documents", documents(4, "test", labelled=True), role="test")
    work_all()

    assert audits and {document["id"] for document in documents(50)} - learnt_from == audits
    assert [(point["spent"], point["n"]) for point in points(admin)] == [(0, 4), (5, 4)]


def test_the_exported_linker_has_every_answer_and_predicts_what_the_app_does(admin, with_pool, tmp_path):
    tests = {document["id"]: document for document in documents(6, "test", labelled=True)}
    admin.upload("documents", tests.values(), role="test")
    work_all()
    admin.label(3)
    job = admin.finish(admin.post("./exports/", {"kind": "linker", "include_encoder": False}))
    while job["state"] == "queued":
        work()
        job = admin.get(f"jobs/{job['id']}/").json()

    assert job["result"]["labels"] == 3
    (tmp_path / "linker.zip").write_bytes(admin.get(job["download"]).getvalue())
    linker = tightlink.load(tmp_path / "linker.zip")
    stored = admin.get(f"./versions/{job['result']['version']}/predictions/").json()
    assert len(stored) == 6
    for prediction in stored:
        (link,) = linker.link(tests[prediction["document"]]["text"], [(4, 11)])
        assert (link.entity, link.confidence) == (
            prediction["entity"],
            pytest.approx(prediction["confidence"], abs=1e-3),
        )


def test_a_broken_encoder_is_reported_while_labelling_goes_on(admin, with_pool, tmp_path):
    admin.patch("./", {"encoder": str(tmp_path)})
    work_all()
    failed = admin.get("./jobs/?kind=encode").json()[0]
    assert failed["state"] == "failed" and str(tmp_path) in failed["error"]
    admin.label(6)

    job = admin.finish(admin.post("./exports/", {"kind": "linker"}))
    while job["state"] == "queued":
        work_all()
        job = admin.get(f"jobs/{job['id']}/").json()
    assert failed["error"] in job["error"]
