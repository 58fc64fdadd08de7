from pathlib import Path

from django.db import models

from annotator.labeling.models import Series
from annotator.projects.fields import ExactJSONField
from annotator.projects.models import Project


class Version(models.Model):
    """A trained linker, which never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    series = models.ForeignKey(Series, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    model = models.CharField(max_length=40)
    labels = models.PositiveIntegerField()
    spent = models.PositiveIntegerField()
    # The project's revision that it was trained on, or None for a baseline that left labels out.
    revision = models.PositiveIntegerField(null=True)
    # For a fine-tuned version, each model's `FoldScore` on the training labels that were held out.
    fold_scores = ExactJSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def path(self) -> Path:
        return self.project.folder / "versions" / str(self.number)


class Predictions(models.Model):
    version = models.OneToOneField(Version, models.CASCADE, primary_key=True)
    # [entity, confidence, best-ranked entity, the prior's choice] for each mention of the series' reserve.
    rows = ExactJSONField()
    # The ids of each one's ranked candidates. They are bulky, so only each model's newest version keeps them.
    candidates = ExactJSONField(null=True)

    def __str__(self) -> str:
        return f"predictions of {self.version}"


class LabelCheck(models.Model):
    """The newest held-out predictions for a series' training labels."""

    series = models.OneToOneField(Series, models.CASCADE, primary_key=True)
    model = models.CharField(max_length=40)
    # [cluster, confidence, right] for each label.
    rows = ExactJSONField()
    checked_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"check of {self.series}"


class CacheUse(models.Model):
    """The cached embeddings that a series uses, so that they can go with the last project that uses them."""

    series = models.OneToOneField(Series, models.CASCADE, primary_key=True)
    encoder = models.TextField()
    keys = ExactJSONField()

    def __str__(self) -> str:
        return f"embeddings of {self.series}"
