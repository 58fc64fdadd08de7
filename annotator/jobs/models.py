from django.db import models
from django.utils import timezone

from annotator import storage
from annotator.projects.fields import ExactJSONField
from annotator.projects.models import Project

QUEUES = ("quick", "bulk", "gpu")
ARCHIVES_FOLDER = "archives"


class Kind(models.TextChoices):
    IMPORT_KB = "import_kb", "Import the knowledge base"
    IMPORT_DOCUMENTS = "import_documents", "Import documents"
    SELECT = "select", "Choose mentions to label"
    ENCODE = "encode", "Encode the texts"
    ENCODE_PART = "encode_part", "Encode some of the texts"
    TRAIN = "train", "Train the linker"
    CHECK_LABELS = "check_labels", "Check the labels"
    FINE_TUNE = "fine_tune", "Fine-tune the encoder"
    COMPARE = "compare", "Compare strategies and models"
    EXPLAIN = "explain", "Explain a prediction"
    PREVIEW = "preview", "Preview a file"
    LINK_TEXT = "link_text", "Link a text"
    LINK_ALL = "link_all", "Link all the documents"
    LINK_PART = "link_part", "Link some of the documents"
    IMPORT_PROJECT = "import_project", "Import the project"
    EXPORT_PROJECT = "export_project", "Export the project"
    EXPORT_LABELS = "export_labels", "Export the labels"
    EXPORT_LINKER = "export_linker", "Export the linker"
    PURGE = "purge", "Remove a deleted project"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


IMPORTS = (Kind.IMPORT_KB, Kind.IMPORT_DOCUMENTS)
# They read a file that is removed when they end.
WITH_UPLOAD = (*IMPORTS, Kind.IMPORT_PROJECT, Kind.LINK_TEXT, Kind.ENCODE_PART, Kind.LINK_PART)
# Their rows are never pruned: imported data belongs to its job, and hosts learn of a deletion from a purge.
FOR_GOOD = (*IMPORTS, Kind.IMPORT_PROJECT, Kind.PURGE)
# The app starts these itself. They work from the project's latest state, so one waiting job serves for many.
ROUTINE = (Kind.SELECT, Kind.ENCODE, Kind.TRAIN, Kind.CHECK_LABELS)
# Someone is watching a page for the result. They run on `quick`, and are left out of the recent jobs.
FOR_PAGES = (Kind.EXPLAIN, Kind.PREVIEW, Kind.LINK_TEXT)
# Long work that nothing else needs. It runs on `gpu`, after every other job there.
BACKGROUND = (Kind.CHECK_LABELS, Kind.FINE_TUNE, Kind.COMPARE)
UNFINISHED = (State.QUEUED, State.RUNNING)


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=30, choices=Kind)
    queue = models.CharField(max_length=10)
    # A project's jobs in one lane run one at a time, oldest first.
    lane = models.CharField(max_length=30)
    arguments = ExactJSONField(default=dict)
    # The job that was split, and this part's number from 1.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    part = models.PositiveIntegerField(default=0)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Rises with every claim, so that a worker that has lost the job can write nothing more.
    attempt = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    # The name of the attempt's scratch folder, on whichever host runs it.
    holder = models.CharField(max_length=32, default="")

    progress = models.FloatField(default=0)
    step = models.TextField(default="")
    error = ExactJSONField(null=True)
    result = ExactJSONField(null=True)
    # Stored files: the one that the job reads, the one that it has written, and by title its checkpoints.
    upload = models.TextField(default="")
    output = models.TextField(default="")
    files = ExactJSONField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue"]),
            models.Index(fields=["project", "lane", "state"]),
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind}, project {self.project_id})"

    @property
    def retryable(self) -> bool:
        return self.state in (State.FAILED, State.CANCELLED) and self.kind not in WITH_UPLOAD

    @property
    def shown_state(self) -> str:
        """A job that waits for its parts is, to its user, running."""
        split = self.state == State.QUEUED and self.started_at and self.parts.exists()
        return State.RUNNING.value if split else self.state

    @property
    def folder(self) -> str:
        """Where its files are stored. An archive comes before its project does."""
        return storage.project_folder(self.project.key) if self.project else ARCHIVES_FOLDER


class Worker(models.Model):
    """The last sign of life from a worker of this queue."""

    queue = models.CharField(max_length=10, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.queue


class Draft(models.Model):
    """Rows that an import writes in batches, and that nobody sees until `ready`."""

    project = models.ForeignKey(Project, models.CASCADE)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    attempt = models.PositiveIntegerField()
    ready = models.BooleanField(default=False)

    class Meta:
        abstract = True


ABANDONED = models.Q(ready=False) & ~models.Q(job__state=State.RUNNING, job__attempt=models.F("attempt"))
"""Drafts that no running job will finish."""
