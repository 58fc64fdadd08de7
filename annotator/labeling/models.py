from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotator.corpus.models import Document
from annotator.projects.fields import ExactJSONField
from annotator.projects.models import Project
from modeling.records import Label


class ScoredOn(models.TextChoices):
    TEST = "test"
    AUDIT = "audit"
    NOTHING = "nothing"


class Series(models.Model):
    """How a project's mentions are split between training and scoring, until its data next changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    scored_on = models.CharField(max_length=10, choices=ScoredOn)
    encoding_started = models.BooleanField(default=False)
    encoded = models.BooleanField(default=False)
    # Whether every mention that may be asked has a pick.
    pool_exhausted = models.BooleanField(default=False)
    audit_exhausted = models.BooleanField(default=False)
    # {"n", "missed", "encoded"}: how often the candidates lack the entity, on a sample of imported labels.
    candidate_check = ExactJSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_series_per_number")]

    def __str__(self) -> str:
        return f"series {self.number}"


class Holdout(models.Model):
    """The large part of a series, kept apart so that handing out a mention does not read it."""

    series = models.OneToOneField(Series, models.CASCADE, primary_key=True)
    # [document, start, end, cluster] of the mentions kept from training and selection.
    aside = ExactJSONField()
    # [document, start, end, cluster, label] of the mentions that versions predict; audit ones have no label.
    reserve = ExactJSONField()

    def __str__(self) -> str:
        return f"holdout of {self.series}"


class Pick(models.Model):
    """A mention chosen for labelling, with all that an expert is shown of it frozen."""

    class State(models.TextChoices):
        QUEUED = "queued"
        HELD = "held"
        RETURNED = "returned"
        ANSWERED = "answered"

    class Origin(models.TextChoices):
        SELECTED = "selected"
        ADDED = "added", "Marked by an expert, and not among the document's mentions"
        IMPORTED = "imported", "Labelled in the uploaded file, and up for review"

    project = models.ForeignKey(Project, models.CASCADE, related_name="picks", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    audit = models.BooleanField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    passage = ExactJSONField()
    candidates = ExactJSONField()
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.SELECTED)
    imported_label = ExactJSONField(null=True)
    # Why the strategy chose it. It would tell an expert what is audit, so it is for admins only.
    reason = models.TextField(default="")
    # How many experts should answer it, and whether it now waits for the second of them.
    opinions = models.PositiveSmallIntegerField(default=1)
    awaits_second = models.BooleanField(default=False)
    decision = models.OneToOneField("Decision", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "start", "end"], name="one_pick_each")]
        indexes = [
            models.Index(fields=["project", "state", "audit", "id"]),
            models.Index(fields=["project", "origin", "state", "audit"]),
            models.Index(fields=["project"], condition=models.Q(awaits_second=True), name="awaiting_second"),
        ]

    def __str__(self) -> str:
        return f"{self.document} {self.start}-{self.end}"


class Assignment(models.Model):
    """A pick in one expert's hands."""

    class State(models.TextChoices):
        OPEN = "open"
        LAPSED = "lapsed"
        SKIPPED = "skipped"
        ANSWERED = "answered"

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    pick = models.ForeignKey(Pick, models.CASCADE, related_name="assignments")
    expert = models.ForeignKey(User, models.PROTECT)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    expires_at = models.DateTimeField()
    # An answered assignment that is not charged came late, and does not count yet.
    charged = models.BooleanField(default=False)
    answer = models.OneToOneField("Answer", models.SET_NULL, null=True, related_name="+")
    second_opinion = models.BooleanField(default=False)
    # When it last came before the expert, and how long they have had it before answering.
    shown_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "charged"]),
            models.Index(fields=["project", "expert", "state", "charged"]),
            models.Index(fields=["project", "shown_at", "expert"]),
        ]

    def __str__(self) -> str:
        return f"{self.pick} for {self.expert}"


class Verdict(models.Model):
    """What someone said of a mention. Append-only."""

    class Kind(models.TextChoices):
        ENTITY = "entity"
        NIL = "nil"
        NOT_A_MENTION = "not_a_mention"
        SKIP = "skip"
        UNDO = "undo"

    kind = models.CharField(max_length=20, choices=Kind)
    entities = ExactJSONField(default=list)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    note = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.kind

    @property
    def label(self) -> Label:
        return Label(tuple(self.entities), self.kind == self.Kind.NOT_A_MENTION)


class Answer(Verdict):
    """An expert's verdict. An assignment points at its latest."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="history")
    flagged = models.BooleanField(default=False)


class Decision(Verdict):
    """An admin's verdict, which overrules answers and imported labels. A pick points at its latest."""

    pick = models.ForeignKey(Pick, models.CASCADE, related_name="decisions")
    admin = models.ForeignKey(User, models.PROTECT, related_name="+")


class Review(models.Model):
    """A reason for an admin to look at a mention. It is open until a decision settles it."""

    class Cause(models.TextChoices):
        DISAGREEMENT = "disagreement"
        FLAG = "flag"
        SUSPECT = "suspect"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reviews")
    pick = models.ForeignKey(Pick, models.CASCADE, related_name="reviews")
    cause = models.CharField(max_length=20, choices=Cause)
    reason = models.TextField(default="")
    decision = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.cause} on {self.pick}"
