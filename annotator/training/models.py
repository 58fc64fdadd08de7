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
    # The linker's stored file. Once that is pruned or found damaged, only the predictions are left.
    file = models.TextField(default="")
    kept = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"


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


class Shard(models.Model):
    """A stored file of embeddings, from which hosts fill their caches."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # The cache keys of its vectors, end to end.
    keys = models.BinaryField()
    file = models.TextField()

    def __str__(self) -> str:
        return f"embeddings of {self.project}"
