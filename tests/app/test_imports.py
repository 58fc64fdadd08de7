import pytest

from annotator.corpus.models import Document
from annotator.jobs.leases import Lease
from annotator.kb.models import Entity
from tests.app.sample import ENTITIES, documents, json_lines, stored, work
from worker.tidying import tidy_shared


def test_files_posted_back_to_back_are_imported_in_order(admin):
    admin.send("kb", ENTITIES)
    admin.send("documents", documents(4, "t", labelled=True), role="test")
    admin.send("documents", documents(2, "known", labelled=True))
    job = admin.upload("documents", documents(6))

    assert job["result"]["samples"] == ["Typhoon"]
    expected = {"entities": 3, "documents": 12, "imported_labels": 2, "test_mentions": 4, "spent": 0}
    assert admin.status().items() >= expected.items()


def test_documents_need_a_knowledge_base(admin):
    assert "no knowledge base" in admin.send("documents", documents(1)).json()["detail"]
    admin.send("kb", b"")
    assert "no knowledge base" in admin.upload("documents", documents(1))["error"]


@pytest.mark.parametrize(
    "last_line",
    [
        b"{broken",
        b'{"id": "d0", "text": "An id that is already stored."}',
        b'{"id": "x", "text": "Paris", "mentions": [{"start": 0, "end": 9}]}',
        b'{"id": "x", "text": "Paris", "mentions": [{"start": 0, "end": 5, "entity": "unknown"}]}',
    ],
)
def test_a_fault_names_its_line_and_changes_nothing(admin, with_pool, last_line):
    job = admin.upload("documents", json_lines(documents(2, "new")) + last_line)
    tidy_shared()

    assert job["state"] == "failed"
    assert job["error"].startswith("documents.jsonl, line 3")
    assert Document.objects.count() == 50
    assert not stored("uploads")


def test_an_import_cancelled_halfway_is_never_seen_and_leaves_nothing(admin, monkeypatch):
    job = admin.send("kb", ({"id": str(n), "name": f"Entity {n}"} for n in range(1200))).json()["job"]
    seen = []

    def cancel_after_a_batch(lease, step, share):
        if Entity.objects.exists():
            tidy_shared()
            seen.append((Entity.objects.count(), admin.status()["entities"]))
            admin.post(f"jobs/{job}/cancel/")

    monkeypatch.setattr(Lease, "report", cancel_after_a_batch)
    work()
    tidy_shared()

    assert seen == [(500, 0)]
    assert not Entity.objects.exists()


def test_an_upload_past_the_limit_is_refused(admin, settings):
    settings.MAX_UPLOAD_BYTES = 2**20
    response = admin.send("kb", b" " * 2**21)
    assert (response.status_code, response.json()["detail"]) == (413, "An upload can be at most 1 MB.")


def test_an_upload_whose_length_is_no_number_counts_as_empty(admin):
    response = admin.post("./kb/", {"role": "test"}, format="multipart", CONTENT_LENGTH="many")
    assert (response.status_code, list(response.json())) == (400, ["file"])


def test_mentions_are_detected_where_none_are_given(admin, with_kb):
    job = admin.upload("documents", [{"id": "raw", "text": "A Typhoon flew over Paris."}])
    assert job["result"]["detected"] == 2


@pytest.mark.parametrize("before", ["a\r\nb\r\n", "👩‍🔬 met 𝒜da in ", "<b>&amp; \u2028 שלום "])
def test_text_and_offsets_come_back_exactly(admin, with_kb, before):
    mention = {"start": len(before), "end": len(before) + 5, "by": "tagger"}
    document = {
        "id": "é 1",
        "text": before + "Paris\r\n",
        "mentions": [mention],
        "source": {"z": 1, "a": [10**30]},
    }
    admin.upload("documents", [document])

    assignment = admin.take()
    assert assignment["passage"] == {"before": before, "mention": "Paris", "after": "\r\n"}
    admin.answer(assignment, kind="entity", entity="007")
    mention["entity"] = "007"
    assert admin.exported_labels()[0].items() >= document.items()


def test_exported_labels_import_into_a_new_project_whole(admin, with_pool):
    admin.answer(admin.take(), kind="nil", note="Perhaps a storm")
    admin.answer(admin.take(), kind="not_a_mention")
    admin.answer(admin.take(), kind="entity", entities=["jet", "sub"], start=0, end=11)
    exported = admin.exported_labels()
    assert [m for d in exported for m in d["mentions"] if m["start"] == 0] == [
        {"start": 0, "end": 11, "entities": ["jet", "sub"]}
    ]

    admin.project = admin.post("projects/", {"name": "Copy", "budget": 1}).json()["id"]
    admin.send("kb", ENTITIES)
    job = admin.upload("documents", exported)
    assert job["result"]["labels"] == 3
    assert "several entities" in job["result"]["notes"][0]
    assert admin.exported_labels() == exported
