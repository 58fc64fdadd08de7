from django.db import models

from annotator.jobs.models import Draft
from annotator.projects.fields import ExactJSONField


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
