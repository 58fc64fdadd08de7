from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import models

from annotator.jobs.models import Draft
from annotator.projects.fields import ExactJSONField
from annotator.projects.models import Project
from modeling import records


def record_of(entity: records.Entity) -> list[Any]:
    return [entity.name, entity.description, entity.aliases, entity.types, entity.popularity]


def entity_of(key: str, record: list[Any]) -> records.Entity:
    name, description, aliases, types, popularity = record
    return records.Entity(key, name, description, tuple(aliases), tuple(types), popularity)


class KnowledgeBase(Draft):
    """One upload of entities. At most one of a project's is ready."""

    size = models.PositiveIntegerField()
    # The records, by id, of entities that the file marks "proposed". Publishing makes them proposals.
    proposed = ExactJSONField(default=dict)
    # The entity's id for each former id that the file names.
    merged = ExactJSONField(default=dict)
    # The stored file of its search index.
    index = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(ready=True), name="one_ready_kb")
        ]

    def __str__(self) -> str:
        return f"{self.size} entities"


class Entity(models.Model):
    kb = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="entities", db_index=False)
    key = models.TextField()
    # [name, description, aliases, types, popularity]
    record = ExactJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kb", "key"], name="one_entity_per_id")]

    def __str__(self) -> str:
        return self.key


class Proposal(models.Model):
    """An entity that an expert missed. It is kept beside the uploads, so it outlives them."""

    class State(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        MERGED = "merged"
        REJECTED = "rejected"

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals", db_index=False)
    key = models.TextField()
    # As `Entity.record`.
    record = ExactJSONField()
    # None for one that came in a file, marked "proposed".
    proposer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    merged_into = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_proposal_per_id")]

    def __str__(self) -> str:
        return self.key

    @property
    def entity(self) -> records.Entity:
        return replace(entity_of(self.key, self.record), proposed=self.state != self.State.ACCEPTED)


class FormerEntity(models.Model):
    """An id that the project uses and its knowledge base no longer has. Labels keep it, and are followed."""

    class Fate(models.TextChoices):
        MERGED = "merged", "The knowledge base names its successor"
        REMOVED = "removed", "Its labels wait for an admin"
        REPLACED = "replaced", "An admin named its successor"
        NIL = "nil", "An admin said that it has none"

    project = models.ForeignKey(Project, models.CASCADE, related_name="former_entities", db_index=False)
    key = models.TextField()
    name = ExactJSONField()
    fate = models.CharField(max_length=10, choices=Fate)
    # An uploaded entity or an accepted proposal, and never another former one.
    successor = models.TextField(default="")
    # False if only candidates name it.
    labelled = models.BooleanField()
    # [document, start, end] of the uploaded labels that name it.
    imported = ExactJSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_former_entity_per_id")]
        indexes = [models.Index(fields=["project", "labelled"])]

    def __str__(self) -> str:
        return self.key
