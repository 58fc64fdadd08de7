"""Staged files, their previews, and the options for reading them."""

import io
import json
from datetime import timedelta

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.corpus import staging
from annotator.corpus.models import StagedFile
from annotator.jobs.models import Job, Kind
from annotator.labeling.detection import taught_settings
from annotator.projects.models import Project
from tests.app.sample import documents, json_lines, stored
from worker.tidying import tidy_shared

FAULTY = b"id,name\n1,Oslo\n2,\n3,Bergen\n,Nameless\n"
SKOS = b"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/1> a skos:Concept ; skos:prefLabel "horse"@en, "cheval"@fr ."""
RAW = [{"id": "raw", "text": "The Typhoon flew over Paris, and a Tiffie over Paris too."}]


def post(person, path, files, **fields):
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return person.post(path, {"file": sent, **fields}, format="multipart")


def stage(person, content, name, data):
    return f"./uploads/{post(person, './uploads/', {name: data}, content=content).json()['id']}/"


def preview(person, staged, **options):
    return person.finish(person.post(f"{staged}preview/", options))["result"]


def found(person):
    result = preview(person, stage(person, "documents", "raw.jsonl", json_lines(RAW)))
    return {row["string"]: row["count"] for row in result["detection"]["strings"]}


def files_left():
    tidy_shared()
    return stored("staged") + stored("uploads")


def workbook():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        for title, rows in {
            "Old": [["id", "name"], ["1", "Obsolete"]],
            "Current": [["Our parts"], ["Code", "Name", "Shop talk"], ["007", "Hex bolt", "hexie"]],
        }.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def test_a_table_is_previewed_with_a_guess_that_the_admin_changes(admin):
    staged = stage(admin, "kb", "parts.xlsx", workbook())
    table = preview(admin, staged, sheet="Current")["table"]
    assert (table["sheets"], table["header"], table["columns"]["id"]) == (["Old", "Current"], 2, [1])

    options = {"sheet": "Current", "columns": table["columns"] | {"aliases": [3]}}
    assert preview(admin, staged, **options)["first"] == [
        {"id": "007", "name": "Hex bolt", "description": "", "aliases": ["hexie"], "types": []}
    ]
    assert admin.status()["entities"] == 0

    assert admin.finish(admin.post(f"{staged}import/", options))["result"]["format"] == "XLSX"
    assert [entity["id"] for entity in admin.rows("entities/?q=hexie")] == ["007"]
    assert files_left() == []
    assert not Job.objects.filter(kind=Kind.PREVIEW).exists()


def test_a_table_that_cannot_be_read_yet_is_still_shown(admin):
    result = preview(admin, stage(admin, "kb", "kb.csv", b"id,name\n1,Oslo\n"), columns={"id": []})
    assert (result["table"]["missing"], result["table"]["rows"]) == (["id"], [["1", "Oslo"]])
    assert result["error"]


def test_an_ontology_offers_its_languages(admin):
    staged = stage(admin, "kb", "animals.ttl", SKOS)
    assert sorted(preview(admin, staged)["languages"]) == ["en", "fr"]
    assert preview(admin, staged, language="fr")["first"][0]["name"] == "cheval"


def test_rejected_rows_are_listed_by_line_and_the_rest_can_be_imported(admin):
    staged = stage(admin, "kb", "kb.csv", FAULTY)
    seen = preview(admin, staged)
    assert (seen["entities"], [fault["place"] for fault in seen["faults"]]) == (2, [3, 5])

    refused = admin.finish(admin.post(f"{staged}import/", {}))
    assert (refused["state"], refused["result"]["faults"]) == ("failed", seen["faults"])
    assert (admin.status()["entities"], len(files_left())) == (0, 1)

    rest = admin.finish(admin.post(f"{staged}import/", {"skip_faults": True}))["result"]
    assert (rest["entities"], rest["faults"]) == (2, seen["faults"])


def test_a_direct_upload_takes_the_options_as_form_fields(admin):
    fields = {"header": 0, "columns": json.dumps({"id": 2, "name": 1}), "skip_faults": "true"}
    job = admin.finish(post(admin, "./kb/", {"kb.csv": b"Oslo,a\nBergen,\n"}, **fields))
    assert (job["result"]["samples"], len(job["result"]["faults"])) == (["Oslo (a)"], 1)


@pytest.mark.parametrize(
    "options",
    [{"columns": [1]}, {"columns": {"id": {}}}, {"header": -1}, {"format": "x"}, {"sheet": "\0"}, [1]],
)
def test_bad_options_are_refused_at_once(admin, options):
    assert admin.post(f"{stage(admin, 'kb', 'kb.csv', FAULTY)}preview/", options).status_code == 400


def test_a_message_advises_an_option_without_its_flag_of_the_command_line(admin, with_kb):
    labelled = [{"id": "d", "text": "Oslo", "mentions": [{"start": 0, "end": 4, "entity": "oslo"}]}]
    assert admin.upload("documents", labelled)["error"].endswith("what becomes of unknown ids")


def test_several_files_are_read_as_a_folder(admin, with_kb):
    files = {"a.txt": b"To Paris.", "a.ann": b"T1\tCity 3 8\tParis\n", "b.txt": b"A Typhoon."}
    result = admin.finish(post(admin, "./documents/", files))["result"]
    assert (result["file"], result["documents"], result["mentions"]) == ("3 files", 2, 2)

    refused = post(admin, "./documents/", {f"{number}.txt": b"Paris" for number in range(101)})
    assert (refused.status_code, refused.json()["detail"][:13]) == (413, "Zip the files")


def test_staged_files_are_tidied_when_discarded_forgotten_or_too_many(admin):
    discarded = stage(admin, "kb", "kb.csv", FAULTY)
    job = admin.post(f"{discarded}preview/", {}).json()["job"]
    assert admin.delete(discarded).status_code == 204
    assert admin.get(f"jobs/{job}/").json()["state"] == "cancelled"
    assert (admin.post(f"{discarded}import/", {}).status_code, files_left()) == (404, [])

    for number in range(staging.MOST_STAGED + 1):
        stage(admin, "kb", f"{number}.csv", FAULTY)
    assert admin.get("./uploads/").json()[-1]["name"] == "1.csv"
    assert len(files_left()) == staging.MOST_STAGED
    StagedFile.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert files_left() == []


def test_a_large_preview_keeps_out_of_the_experts_queue(admin):
    for size, queue in (100, "quick"), (staging.QUICK_BYTES + 1, "bulk"):
        job = admin.post(f"{stage(admin, 'kb', 'kb.csv', b'x' * size)}preview/", {}).json()["job"]
        assert Job.objects.get(pk=job).queue == queue


def test_an_excluded_alias_is_found_neither_by_the_preview_nor_by_the_import(admin, with_kb):
    assert found(admin) == {"Paris": 2, "Typhoon": 1}
    assert admin.patch("./detection/", {"excluded": ["paris"]}).json()["aliases"] is True
    assert found(admin) == {"Typhoon": 1}
    assert admin.upload("documents", RAW)["result"]["detected"] == 1


def test_later_uploads_find_what_experts_linked_and_not_what_they_rejected(admin, with_kb):
    mentions = [{"start": 0, "end": 6}, {"start": 10, "end": 15}]
    admin.upload("documents", [{"id": "d", "text": "Tiffie in Paris", "mentions": mentions}])
    for _ in mentions:
        assignment = admin.take()
        admin.answer(
            assignment,
            **({"kind": "not_a_mention"} if assignment["start"] else {"kind": "entity", "entity": "jet"}),
        )
    assert found(admin) == {"Typhoon": 1, "Tiffie": 1}


def test_audit_and_test_labels_teach_detection_nothing(admin, with_kb):
    admin.patch("./", {"audit_share": 0.5})
    mentions = [{"start": 0, "end": 6}]
    admin.upload(
        "documents",
        [{"id": f"Name{n}", "text": f"Name{n} flew.", "mentions": mentions} for n in range(10, 60)],
    )
    for _ in range(8):
        admin.answer(admin.take(), kind="entity", entity="jet")
    admin.upload("documents", documents(2, labelled=True), role="test")

    trained = sorted(row["document"] for row in admin.rows("labels/") if not row["audit"])
    assert 0 < len(trained) < 8
    assert list(taught_settings(Project.objects.get()).linked) == trained


def test_only_a_site_admin_names_a_model(admin, expert, with_kb, tmp_path):
    admin.post("./members/", {"username": "expert", "role": "admin"})
    missing = str(tmp_path / "missing")
    assert expert.patch("./detection/", {"model": missing}).status_code == 403
    assert admin.patch("./detection/", {"model": missing}).status_code == 200
    assert expert.patch("./detection/", {"model": missing, "proper_names": True}).status_code == 200
    assert "could not be downloaded or opened" in admin.upload("documents", RAW)["error"]
    assert admin.status()["documents"] == 0
