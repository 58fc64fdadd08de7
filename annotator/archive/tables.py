"""Where each of the archive's tables lives in the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db.models import Model, Q, QuerySet

from annotator.archive import rows
from annotator.corpus import models as corpus
from annotator.kb import models as kb
from annotator.labeling import models as labeling
from annotator.projects.models import Membership, Project
from annotator.training import models as training

EVERY_ROW = Q(pk__isnull=False)


@dataclass(frozen=True)
class Table:
    """`owner` leads from a row to its project, and `points_at` gives the table for each `Line` column.

    `bulky` selects rows that can be read without holding up experts: no answer changes them.
    """

    name: str
    model: type[Model]
    row: type[rows.Row]
    owner: str = "project"
    points_at: Mapping[str, str] = field(default_factory=dict)
    only: Q = EVERY_ROW
    bulky: Q | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.row.model_fields)

    def of(self, project: Project) -> QuerySet[Model]:
        return self.model._default_manager.filter(self.only, **{self.owner: project.pk}).order_by("pk")


PROJECT = Table("project", Project, rows.Project, "pk")
# Its rows are the accounts that other tables point at.
PEOPLE = Table("people", User, rows.Person)

# A row points only at tables above its own, except for a pick's decision and an assignment's answer.
CONTENTS = (
    Table("members", Membership, rows.Member, points_at={"user": "people"}),
    Table("kb", kb.KnowledgeBase, rows.KnowledgeBase, only=Q(ready=True)),
    Table("entities", kb.Entity, rows.Entity, "kb__project", {"kb": "kb"}, bulky=EVERY_ROW),
    Table("proposals", kb.Proposal, rows.Proposal, points_at={"proposer": "people"}),
    Table("former_entities", kb.FormerEntity, rows.FormerEntity),
    Table("detection", corpus.Detection, rows.Detection),
    Table("uploads", corpus.Upload, rows.Upload, only=Q(ready=True)),
    Table(
        "documents", corpus.Document, rows.Document, "upload__project", {"upload": "uploads"}, bulky=EVERY_ROW
    ),
    Table("series", labeling.Series, rows.Series),
    Table(
        "holdouts", labeling.Holdout, rows.Holdout, "series__project", {"series": "series"}, bulky=EVERY_ROW
    ),
    Table("picks", labeling.Pick, rows.Pick, points_at={"document": "documents", "decision": "decisions"}),
    Table(
        "assignments",
        labeling.Assignment,
        rows.Assignment,
        points_at={"pick": "picks", "expert": "people", "answer": "answers"},
    ),
    Table("answers", labeling.Answer, rows.Answer, "assignment__project", {"assignment": "assignments"}),
    Table(
        "decisions", labeling.Decision, rows.Decision, "pick__project", {"pick": "picks", "admin": "people"}
    ),
    Table("reviews", labeling.Review, rows.Review, points_at={"pick": "picks", "decision": "decisions"}),
    Table("versions", training.Version, rows.Version, points_at={"series": "series"}),
    Table(
        "predictions",
        training.Predictions,
        rows.Predictions,
        "version__project",
        {"version": "versions"},
        bulky=Q(candidates=None),
    ),
    Table("label_checks", training.LabelCheck, rows.LabelCheck, "series__project", {"series": "series"}),
)
TABLES = {table.name: table for table in (PROJECT, PEOPLE, *CONTENTS)}
