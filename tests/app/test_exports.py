import csv
import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

import tightlink
from annotator.jobs.leases import due_jobs
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.training import exports, versions
from annotator.training.models import LabelCheck
from tests.app.sample import ENTITIES, documents, stored, work, work_all
from worker import linking
from worker.tasks import attempt_job
from worker.tidying import tidy_shared

TEXT = "👩‍🔬 met\r\n𝒜da <b>in</b> Paris, where a Typhoon took off from runway 3."


@pytest.fixture
def trained(admin, with_kb):
    admin.send("documents", [*documents(4, "given", labelled=True), *documents(8)])
    admin.send("documents", documents(4, "test", labelled=True), role="test")
    work_all()
    return Project.objects.get()


def manifest_of(admin, job):
    return json.loads(zipfile.ZipFile(io.BytesIO(admin.download(job))).read("manifest.json"))


@pytest.mark.parametrize("format", exports.FORMATS)
def test_exported_labels_make_a_new_project_with_nothing_lost(admin, with_kb, format):
    awkward = {"id": "007", "text": f"=SUM(A1) {TEXT}", "year": 1, "mentions": [{"start": 0, "end": 8}]}
    admin.upload("documents", [awkward, *documents(4), *documents(1, "given", labelled=True)])
    proposed = admin.post("./proposals/", {"name": "=Tip"}).json()["id"]
    for answer in (
        {"kind": "nil", "note": "=1+1"},
        {"kind": "not_a_mention"},
        {"kind": "entity", "entity": proposed},
        {"kind": "entity", "entities": ["jet", "007"]},
    ):
        assert admin.answer(admin.take(), **answer).status_code == 200
    before, kb = admin.exported_labels(), admin.get("./kb/download/").getvalue()
    file = SimpleUploadedFile(f"labels.{format}", admin.download(admin.export("labels", format=format)))

    admin.project = admin.post("projects/", {"name": "Again", "budget": 1}).json()["id"]
    admin.upload("kb", kb)
    imported = admin.finish(admin.post("./documents/", {"file": file}, format="multipart"))
    assert imported["result"]["labels"] == 5
    assert (admin.exported_labels(), admin.get("./kb/download/").getvalue()) == (before, kb)


def test_exported_labels_offer_no_candidate_that_the_exported_kb_lacks(admin):
    admin.upload("kb", [*ENTITIES, {"id": "tip", "name": "Tip", "proposed": True}])
    mention = {"start": 0, "end": 3, "candidates": [{"id": "tip"}, {"id": "jet"}]}
    admin.upload("documents", [{"id": "a", "text": "Tip", "mentions": [mention]}])
    admin.put(f"./proposals/{admin.get('./proposals/').json()[0]['id']}/", {"state": "rejected"})
    assert admin.exported_labels()[0]["mentions"][0]["candidates"] == [{"id": "jet"}]


def test_a_bundle_of_any_version_has_that_versions_card_and_the_taught_detection(admin, trained, tmp_path):
    admin.answer(admin.take(), kind="entity", entity="jet", start=0)
    sure = [[f"d{number}", 0.9, True] for number in range(200)]
    LabelCheck.objects.create(series=versions.latest(trained).series, model="tensor", rows=sure)
    job = admin.export("linker", version=1, include_encoder=False)
    (tmp_path / "linker.zip").write_bytes(admin.download(job))
    linker, point = tightlink.load(tmp_path / "linker.zip"), admin.get("./curve/").json()["points"][0]

    assert (linker.card.name, linker.card.labels, linker.card.threshold) == ("Typhoons", 0, None)
    score = [point[name] for name in ("accuracy", "low", "high", "n")]
    assert linker.card.accuracy == tightlink.Accuracy(*score, "the test documents")
    assert linker.find("The Typhoon flew") == [(0, 11)]

    trained.versions.filter(number=2).update(labels=200)
    suggested = admin.get("./thresholds/").json()["suggested"]
    newest = manifest_of(admin, admin.export("linker", version=2, include_encoder=False))
    assert newest["threshold"] == suggested is not None


def test_a_version_of_an_earlier_series_is_bundled_with_todays_kb_or_refused_by_name(admin, trained):
    admin.upload("kb", [*ENTITIES, {"id": "new", "name": "New"}])
    job = admin.export("linker", version=2, include_encoder=False)
    card = manifest_of(admin, job)
    assert "today’s knowledge base" in job["result"]["notes"][0]
    assert card["entities"] == 4 and "last changed" in card["accuracy"]["scored_on"]
    assert admin.post("./exports/", {"kind": "links", "version": 2}).status_code == 409

    admin.upload("kb", [ENTITIES[0], ENTITIES[2]])
    assert "earlier knowledge base. The entity 'sub'" in admin.export("linker", version=2)["error"]
    assert admin.export("links")["result"]["sources"] == {"uploaded": 4, "linker": 12}


def test_a_model_that_cannot_be_had_is_explained(admin, trained):
    for wish, status in ({"version": 99}, 400), ({"model": "tensor-paper"}, 409), ({"format": "pdf"}, 400):
        assert admin.post("./exports/", {"kind": "linker", **wish}).status_code == status
    assert "at least 20 labels" in admin.export("linker", model="combined")["error"]
    admin.patch("./", {"model": "combined"})
    assert admin.export("links")["result"]["model"] == "tensor"


@pytest.mark.slow
def test_a_project_set_to_a_fine_tuned_model_exports_and_links_with_it(admin, with_kb, tmp_path):
    admin.send("documents", [*documents(24, labelled=True), *documents(2, "new")])
    admin.patch("./", {"model": "combined"})
    (tmp_path / "linker.zip").write_bytes(admin.download(admin.export("linker")))
    linker = tightlink.load(tmp_path / "linker.zip")
    assert (linker.card.model, linker.card.labels) == ("combined", 24)

    pasted = admin.finish(admin.post("./link-text/", {"text": TEXT}))["result"]
    assert pasted["model"] == "combined"
    confidences = [link.confidence for link in linker.link(TEXT)]
    assert [link["confidence"] for link in pasted["links"]] == pytest.approx(confidences, abs=0.01)
    assert admin.export("links", model="refined")["result"]["sources"] == {"uploaded": 24, "linker": 2}
    assert len(admin.get("./jobs/?kind=fine_tune").json()) == 1


def test_linking_everything_puts_labels_first_and_names_each_source(admin, trained):
    wrong = admin.take()
    admin.answer(wrong, kind="entity", entity="007", start=0)
    admin.answer(overruled := admin.take(), kind="nil")
    (row,) = [row for row in admin.rows("labels/") if row["document"] == overruled["document"]]
    admin.put(f"./labels/{row['id']}/decision/", {"kind": "not_a_mention"})

    job = admin.export("links")
    assert job["result"]["sources"] == {"uploaded": 8, "expert": 1, "admin": 1, "linker": 6}
    mentions = {d["id"]: d["mentions"][0] for d in map(json.loads, admin.download(job).splitlines())}
    said = {id: (m["prediction"]["entity"], m["prediction"]["source"]) for id, m in mentions.items()}
    assert (said[wrong["document"]], said[overruled["document"]]) == (("007", "expert"), (None, "admin"))
    assert mentions[wrong["document"]]["start"] == 0 and mentions[overruled["document"]]["rejected"]
    for id in mentions.keys() - {wrong["document"], overruled["document"]}:
        assert said[id] == (("jet", "sub")[int(id[-1]) % 2], "linker" if id[0] == "d" else "uploaded")
        assert ("entity" in mentions[id]) == (id[0] != "d")

    table = csv.DictReader(
        io.StringIO(admin.download(admin.export("links", format="csv")).decode("utf-8-sig"))
    )
    cells = {id: (entity or "NOT_A_MENTION", source) for id, (entity, source) in said.items()}
    assert {row["id"]: (row["entity"], row["source"]) for row in table} == cells


def test_linking_everything_makes_way_for_other_jobs_and_then_goes_on(admin, trained, monkeypatch):
    whole = admin.download(admin.export("links"))
    monkeypatch.setattr(linking, "MENTIONS_PER_STEP", 4)
    job, shares = admin.post("./exports/", {"kind": "links"}).json()["job"], []
    for _ in range(3):
        other = admin.post("./exports/", {"kind": "labels"}).json()["job"]
        attempt_job(job)
        shares.append(Job.objects.get(pk=job, state="queued").progress)
        assert due_jobs().first().pk == other
        attempt_job(other)
    assert shares == sorted(set(shares))
    work()

    def entities(lines):
        return [json.loads(line)["mentions"][0]["prediction"]["entity"] for line in lines.splitlines()]

    assert entities(admin.download(admin.get(f"jobs/{job}/").json())) == entities(whole)


def test_a_pasted_text_is_linked_by_code_points_and_then_forgotten(admin, trained, embedding_cache):
    def cached():
        return {path: path.read_bytes() for path in embedding_cache.rglob("*") if path.is_file()}

    before = cached()
    job = admin.finish(admin.post("./link-text/", {"text": TEXT}))
    links = job["result"]["links"]
    assert [(TEXT[link["start"] : link["end"]], link["entity"]) for link in links] == [
        ("Paris", "007"),
        ("Typhoon", "jet"),
    ]
    assert links[1]["candidates"][1]["id"] == "sub" and links[1]["candidates"][1]["probability"] > 0
    assert admin.finish(admin.post("./link-text/", {"text": "Nothing."}))["result"]["links"] == []

    tidy_shared()
    assert "runway" not in str(list(Job.objects.values())) and not stored("uploads")
    assert {
        path: data for path, data in cached().items() if not path.name.endswith("shm")
    }.items() <= before.items()
    Job.objects.update(finished_at=timezone.now() - exports.PASTED_LINKS_KEPT - timedelta(seconds=1))
    tidy_shared()
    assert admin.get(f"jobs/{job['id']}/").status_code == 404


def test_a_pasted_text_needs_a_linker_and_has_a_limit(admin, with_pool):
    assert "no linker yet" in admin.post("./link-text/", {"text": "𝒜" * exports.MAX_PASTED}).json()["detail"]
    assert "10,000" in admin.post("./link-text/", {"text": "a" * (exports.MAX_PASTED + 1)}).json()["text"][0]
