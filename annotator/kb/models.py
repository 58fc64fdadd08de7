from pathlib import Path

from django.db import models

from annotator.jobs.models import Draft
from annotator.projects.fields import ExactJSONField


class KnowledgeBase(Draft):
    """One upload of entities. At most one of a project's is ready."""

    size = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(ready=True), name="one_ready_kb")
        ]

    def __str__(self) -> str:
        return f"{self.size} entities"

    @property
    def index_folder(self) -> Path:
        return self.project.folder / "search" / str(self.pk)


class Entity(models.Model):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="entities", db_index=False)
    key = models.TextField()
    # [name, description, aliases, types, popularity, proposed]
    record = ExactJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "key"], name="one_entity_per_id")]

    def __str__(self) -> str:
        return self.key
