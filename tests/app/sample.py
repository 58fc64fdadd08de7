"""A small project, and a way to drive it through the API with jobs run in this process."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotator import storage
from annotator.jobs.leases import due_jobs
from annotator.projects.accounts import create_token, create_user
from annotator.projects.models import Project
from worker.tasks import attempt_job
from worker.workspace import open_workspace

ENTITIES = [
    {
        "id": "jet",
        "name": "Eurofighter Typhoon",
        "aliases": ["Typhoon"],
        "description": "A fighter aircraft.",
    },
    {"id": "sub", "name": "Typhoon class", "aliases": ["Typhoon"], "description": "A missile submarine."},
    {"id": "007", "name": "Paris", "description": "The capital of France."},
]
CONTEXTS = {"jet": "took off from runway", "sub": "dived under the ice near buoy"}


def documents(count, prefix="d", labelled=False):
    """One mention each, of the jet in even documents and of the submarine in odd ones."""
    for number in range(count):
        entity = ("jet", "sub")[number % 2]
        mention = {"start": 4, "end": 11} | ({"entity": entity} if labelled else {})
        yield {
            "id": f"{prefix}{number}",
            "text": f"The Typhoon {CONTEXTS[entity]} {number}.",
            "mentions": [mention],
        }


def truth(assignment):
    return {"kind": "entity", "entity": "jet" if "runway" in assignment["passage"]["after"] else "sub"}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def work(queues=("quick", "bulk")):
    """Runs the due jobs. Without the gpu queue nothing is encoded, and so nothing is trained."""
    while job := due_jobs().filter(queue__in=queues).first():
        attempt_job(job.pk)


def work_all():
    work(("quick", "bulk", "gpu"))


class Person(APIClient):
    """A caller with a token. A path that starts with "./" is relative to `project`."""

    def __init__(self, username, project=None, site_admin=False):
        super().__init__()
        self.user = create_user(username=username, password=None, site_admin=site_admin)
        self.project = project
        self.credentials(HTTP_AUTHORIZATION=f"Token {create_token(self.user)}")

    def generic(self, method, path, *args, **kwargs):
        path = path.replace("./", f"projects/{self.project}/", 1) if path.startswith("./") else path
        return super().generic(method, path if "/api/v1/" in path else f"/api/v1/{path}", *args, **kwargs)

    def send(self, what, content, **fields):
        file = SimpleUploadedFile(
            f"{what}.jsonl", content if isinstance(content, bytes) else json_lines(content)
        )
        return self.post(f"./{what}/", {"file": file, **fields}, format="multipart")

    def finish(self, started):
        assert started.status_code == 202, started.json()
        work()
        return self.get(f"jobs/{started.json()['job']}/").json()

    def upload(self, what, content, **fields):
        return self.finish(self.send(what, content, **fields))

    def export(self, kind, **options):
        """The ended job. If it waits for a version, every queue is worked."""
        job = self.finish(self.post("./exports/", {"kind": kind, **options}))
        while job["state"] == "queued":
            work_all()
            job = self.get(f"jobs/{job['id']}/").json()
        return job

    def download(self, job):
        assert job["download"], job["error"]
        return self.get(job["download"]).getvalue()

    def exported_labels(self):
        return [json.loads(line) for line in self.download(self.export("labels")).splitlines()]

    def rows(self, what):
        return self.get(f"./{what}").json()["results"]

    def status(self):
        return self.get("./status/").json()

    def offer(self):
        return self.post("./next/").json()

    def take(self):
        return self.offer()["assignment"]

    def answer(self, assignment, **body):
        return self.put(f"assignments/{assignment['id']}/answer/", body or truth(assignment))

    def label(self, count):
        """Answers mentions truthfully, and returns their assignments."""
        taken = []
        for _ in range(count):
            taken.append(self.take())
            assert self.answer(taken[-1]).status_code == 200
            work()
        return taken


def stored(folder=""):
    """The names of the only project's stored files."""
    return list(storage.names(f"{storage.project_folder(Project.objects.get().key)}/{folder}".rstrip("/")))


def trained_on():
    """The labels that a worker would now hand to training."""
    return open_workspace(Project.objects.get()).labels()
