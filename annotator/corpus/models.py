from django.db import models

from annotator.jobs.models import Draft
from annotator.projects.fields import ExactJSONField
from annotator.projects.models import Project


class Upload(Draft):
    """One file of documents, with counts that spare the dashboard from reading them."""

    size = models.PositiveIntegerField()
    mentions = models.PositiveIntegerField()
    pool_labels = models.PositiveIntegerField()
    test_labels = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.size} documents"


class Document(models.Model):
    """A document as it was uploaded. It never changes: experts' answers are stored beside it."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="documents", db_index=False)
    key = models.TextField()
    role = models.CharField(max_length=10)
    length = models.PositiveIntegerField()
    text = ExactJSONField()
    # [start, end, label, candidates, extra] for each; they are only ever read together.
    mentions = ExactJSONField()
    extra = ExactJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "key"], name="one_document_per_id")]

    def __str__(self) -> str:
        return self.key


class Detection(models.Model):
    """The admin's choices for finding mentions in raw text. A project without a row has the defaults."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # Some fields of a `DetectionSettings`, and nothing that labels teach.
    choices = ExactJSONField()

    def __str__(self) -> str:
        return f"detection in {self.project}"


class StagedFile(models.Model):
    """A file that waits while an admin previews it and chooses how it is to be read."""

    class Content(models.TextChoices):
        KB = "kb"
        DOCUMENTS = "documents"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    file = models.TextField()
    content = models.CharField(max_length=10, choices=Content)
    name = models.TextField()
    size = models.PositiveBigIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
