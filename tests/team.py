"""Experts who keep labelling on a live site whatever happens to it, and what must hold afterwards."""

import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2

import tightlink
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.records import Entity
from tests.app.sample import ENTITIES, documents, json_lines, truth
from tests.live import wait_until

POOL = 250
TOP_UP = 4


def insist(client, method, path, refusals=None, **options):
    """Sends it until it is acknowledged, as the page does. Anything but the server's fault is a failure."""

    def attempt():
        with suppress(httpx2.TransportError):
            response = client.request(method, path, **options)
            if response.status_code < 500:
                assert response.is_success, response.text
                return response.json()
            if refusals is not None:
                refusals.append(response.text)
        return None

    return wait_until(attempt)


class Team:
    """One project. Its budget is raised a little whenever it is spent, so the last unit is always contested.

    `acknowledged` holds the document and the entity of each assignment whose answer the server accepted,
    and `refusals` what it said when it could not serve an expert.
    """

    def __init__(self, site, experts):
        self.site, self.experts, self.budget = site, experts, TOP_UP
        self.acknowledged, self.refusals = {}, []
        settings = {"name": "Typhoons", "budget": self.budget, "retrain_every": 2, "auto_fine_tune": False}
        self.project = insist(site.api, "POST", "projects/", json=settings)["id"]
        self.path = f"projects/{self.project}/"
        upload(site, self.project, "kb", ENTITIES)
        upload(site, self.project, "documents", documents(10, "test", labelled=True), role="test")
        upload(site, self.project, "documents", documents(POOL))
        wait_until(lambda: labels_learnt(site, self.project) == 0)

        self._granting, self._closing, self._dismissed = threading.Lock(), False, threading.Event()
        self._sending = threading.Event()
        self._threads = ThreadPoolExecutor(len(experts))
        self._at_work = [self._threads.submit(self._label, expert) for expert in experts]

    def _label(self, expert):
        call = partial(insist, expert, refusals=self.refusals)
        # Slower as they go, so that the pool outlasts a recovery on a slow machine.
        while not self._dismissed.wait(0.05 + len(self.acknowledged) / 15):
            known_budget, offer = self.budget, call("POST", f"{self.path}next/")
            if assignment := offer["assignment"]:
                answer = truth(assignment)
                self._sending.set()
                # Now and then the reply is lost, and the answer sent again.
                for _ in range(1 if assignment["id"] % 5 else 2):
                    receipt = call("PUT", f"assignments/{assignment['id']}/answer/", json=answer)
                assert assignment["id"] not in self.acknowledged, "an acknowledged answer was asked for again"
                self.acknowledged[assignment["id"]] = (assignment["document"], answer["entity"])
                assert receipt["counted"] and len(self.acknowledged) <= self.budget
            elif offer["state"] == "finished":
                with self._granting:
                    if offer["spent"] == known_budget == self.budget:
                        if self._closing:
                            return
                        self.budget += TOP_UP
                        call("PATCH", self.path, json={"budget": self.budget})

    def wait_until(self, check):
        """Fails at once if an expert has."""

        def checked():
            for expert in self._at_work:
                if expert.done():
                    expert.result()
            return check()

        return wait_until(checked)

    def wait_for_an_answer_in_flight(self):
        self._sending.clear()
        self.wait_until(lambda: self._sending.wait(1))

    def wait_for_answers(self, count):
        wanted = len(self.acknowledged) + count
        self.wait_until(lambda: len(self.acknowledged) >= wanted)

    def wait_for_training(self):
        """Until a version has learnt from an answer that is yet to be given."""
        given = len(self.acknowledged)
        self.wait_until(lambda: labels_learnt(self.site, self.project) > given)

    def finish(self):
        """The experts spend what is left of the budget."""
        self._closing = True
        self.wait_until(lambda: all(expert.done() and not expert.result() for expert in self._at_work))

    def dismiss(self):
        self._dismissed.set()
        self._threads.shutdown()

    def check(self, failed_jobs=(), damaged_files=()):
        self.finish()
        assert len(self.acknowledged) == self.budget
        check_project(self.site, self.project, self.acknowledged, damaged_files)
        query = "SELECT id, error FROM jobs_job WHERE project_id = %s AND state = 'failed'"
        failed = dict(self.site.sql(query, self.project))
        assert failed.keys() == set(failed_jobs), failed


@contextmanager
def labelling(site, experts):
    """A team at work on a project that is being retrained."""
    team = Team(site, experts)
    try:
        team.wait_for_training()
        yield team
    finally:
        team.dismiss()


def labels_learnt(site, project):
    """By the best-taught version, and -1 before there is one."""
    query = "SELECT coalesce(max(labels), -1) FROM training_version WHERE project_id = %s"
    return site.sql(query, project)[0][0]


def stored_answers(site, project):
    query = """
        SELECT assignment.id, document.key, answer.entities
        FROM labeling_answer answer
        JOIN labeling_assignment assignment ON assignment.id = answer.assignment_id
        JOIN labeling_pick pick ON pick.id = assignment.pick_id
        JOIN corpus_document document ON document.id = pick.document_id
        WHERE assignment.project_id = %s AND assignment.charged ORDER BY 1"""
    return [(number, (key, *json.loads(entities))) for number, key, entities in site.sql(query, project)]


def stored_versions(site, project):
    """The files of the versions that keep one, oldest first."""
    query = "SELECT file FROM training_version WHERE project_id = %s AND file <> '' ORDER BY number"
    return [site.data_dir / "files" / name for [name] in site.sql(query, project)]


def upload(site, project, what, rows, **fields):
    files = {"file": (f"{what}.jsonl", json_lines(rows))}
    return insist(site.api, "POST", f"projects/{project}/{what}/", files=files, data=fields)["job"]


def start_export(site, project, kind, **options):
    return insist(site.api, "POST", f"projects/{project}/exports/", json={"kind": kind, **options})["job"]


def export(site, project, kind, **options):
    return site.download(start_export(site, project, kind, **options))


def check_project(site, project, acknowledged, damaged_files=()):
    """Each answer is there once and paid for once, training catches up unasked, and every model is whole."""
    assert stored_answers(site, project) == sorted(acknowledged.items())
    assert insist(site.api, "GET", f"projects/{project}/")["spent"] == len(acknowledged)

    wait_until(lambda: labels_learnt(site, project) == len(acknowledged))
    unfinished = "SELECT id FROM jobs_job WHERE project_id = %s AND state IN ('queued', 'running')"
    wait_until(lambda: not site.sql(unfinished, project))
    assert insist(site.api, "GET", f"projects/{project}/curve/")["points"][-1]["labels"] == len(acknowledged)

    exported = map(json.loads, export(site, project, "labels").splitlines())
    labels = [(d["id"], m["entity"]) for d in exported for m in d["mentions"] if "entity" in m]
    assert sorted(label for label in labels if not label[0].startswith("test")) == sorted(
        acknowledged.values()
    )

    kb = KnowledgeBase([Entity(entity["id"], entity["name"]) for entity in ENTITIES])
    for file in set(stored_versions(site, project)) - set(damaged_files):
        Linker.from_bytes(file.read_bytes(), kb)
    with tempfile.TemporaryDirectory() as folder:
        bundle = Path(folder) / "linker.zip"
        bundle.write_bytes(export(site, project, "linker", include_encoder=False))
        [link] = tightlink.load(bundle).link("The Typhoon dived under the ice.", [(4, 11)])
    assert link.entity == "sub"
