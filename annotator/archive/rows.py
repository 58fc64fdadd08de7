"""The archive's format: what a line of each table holds. docs/exporting.md describes the same.

Archives outlive releases, so these classes follow the format and not the database. A new column needs a
default, which older archives then get. Any other change needs a new `VERSION` and an entry in `UPGRADES`.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from modeling.candidates.detection_settings import DetectionSettings
from modeling.formats import values
from modeling.settings import Settings

FORMAT = "tightlink-project"
VERSION = 1
MANIFEST = "manifest.json"

Json = dict[str, Any]
# For each earlier version, a function that turns a table's name and one of its lines into the next's line.
UPGRADES: dict[int, Callable[[str, Json], Json]] = {}


def table_file(table: str) -> str:
    return f"{table}.jsonl"


def linker_file(version: int) -> str:
    return f"versions/{version}.safetensors"


def _detection(choices: Json) -> Json:
    DetectionSettings.from_json(choices)
    return choices


Text = Annotated[StrictStr, AfterValidator(lambda text: values.string(text, "the text"))]
Id = Annotated[StrictStr, AfterValidator(lambda text: values.identifier(text, "the id"))]
Extra = Annotated[Json, AfterValidator(lambda extra: values.other_keys(extra, frozenset()))]
Word = Annotated[Text, Field(max_length=40)]
Count = Annotated[StrictInt, Field(ge=0, lt=2**31)]
Share = Annotated[StrictFloat, Field(ge=0, le=1)]
Amount = Annotated[StrictFloat, Field(ge=0)]
# The number, from 1, of a line in another table. `Table.points_at` says in which.
Line = Annotated[StrictInt, Field(ge=1)]
# The entities' ids, or false for "not a mention".
Label = list[Id] | Literal[False]
# Name, description, aliases, types, popularity.
Record = tuple[Text, Text, list[Text], list[Text], Amount | None]
# Start, end, label, candidates with their priors, other keys.
Mention = tuple[Count, Count, Label | None, list[tuple[Id, Amount | None]] | None, Extra]


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Manifest(BaseModel):
    version: Annotated[StrictInt, Field(ge=1)]
    # How many lines each has. A table that is not named is empty.
    tables: dict[str, Count]


class Project(Row):
    name: Annotated[Text, Field(min_length=1, max_length=200)]
    created_at: AwareDatetime
    paused: StrictBool
    archived: StrictBool
    guidelines: Text
    budget: Count
    spent: Count
    audit_share: Share
    second_opinion_share: Share
    retrain_every: Annotated[Count, Field(ge=1)]
    model: Word
    strategy: Word
    completion: Word
    encoder: Annotated[Text, Field(max_length=500)]
    language: Word
    device: Word
    retrieve: StrictBool
    debias: Word
    preset: Word
    auto_fine_tune: StrictBool
    series: Count
    revision: Count
    revision_sent: Count

    @model_validator(mode="after")
    def _has_known_settings(self) -> Self:
        Settings(**self.model_dump(include={field.name for field in fields(Settings)}))
        return self


class Person(Row):
    username: Annotated[StrictStr, Field(pattern=r"^[\w.@+-]+$", max_length=150)]


class Member(Row):
    user: Line
    role: Literal["admin", "expert"]
    budget: Count | None


class KnowledgeBase(Row):
    size: Count
    merged: dict[Id, Id]


class Entity(Row):
    kb: Line
    key: Id
    record: Record


class Proposal(Row):
    key: Id
    record: Record
    proposer: Line | None
    state: Literal["pending", "accepted", "merged", "rejected"]
    merged_into: Text
    created_at: AwareDatetime


class FormerEntity(Row):
    key: Id
    name: Text
    fate: Literal["merged", "removed", "replaced", "nil"]
    successor: Text
    labelled: StrictBool
    imported: list[tuple[Id, Count, Count]]


class Detection(Row):
    choices: Annotated[Extra, AfterValidator(_detection)]


class Upload(Row):
    size: Count
    mentions: Count
    pool_labels: Count
    test_labels: Count


class Document(Row):
    upload: Line
    key: Id
    role: Literal["pool", "audit", "test"]
    length: Count
    text: Text
    mentions: list[Mention]
    extra: Extra


class CandidateCheck(Row):
    n: Count
    missed: Count
    encoded: StrictBool


class Series(Row):
    number: Count
    scored_on: Literal["test", "audit", "nothing"]
    pool_exhausted: StrictBool
    audit_exhausted: StrictBool
    candidate_check: CandidateCheck | None


class Holdout(Row):
    series: Line
    aside: list[tuple[Id, Count, Count, Text]]
    reserve: list[tuple[Id, Count, Count, Text, Label | None]]


class Passage(Row):
    before: Text
    mention: Text
    after: Text


class Pick(Row):
    document: Line
    start: Count
    end: Count
    audit: StrictBool
    state: Literal["queued", "held", "returned", "answered"]
    passage: Passage
    candidates: list[Id]
    origin: Literal["selected", "added", "imported"]
    imported_label: Label | None
    reason: Text
    opinions: Annotated[Count, Field(ge=1, le=2)]
    awaits_second: StrictBool
    decision: Line | None


class Assignment(Row):
    pick: Line
    expert: Line
    state: Literal["open", "lapsed", "skipped", "answered"]
    expires_at: AwareDatetime
    charged: StrictBool
    answer: Line | None
    second_opinion: StrictBool
    shown_at: AwareDatetime
    seconds: StrictFloat
    created_at: AwareDatetime


class Verdict(Row):
    kind: Literal["entity", "nil", "not_a_mention", "skip", "undo"]
    entities: list[Id]
    start: Count
    end: Count
    note: Text
    created_at: AwareDatetime


class Answer(Verdict):
    assignment: Line
    flagged: StrictBool


class Decision(Verdict):
    pick: Line
    admin: Line


class Review(Row):
    pick: Line
    cause: Literal["disagreement", "flag", "suspect"]
    reason: Text
    decision: Line | None


class FoldScore(Row):
    labels: Count
    accuracy: Share
    loss: StrictFloat


class Version(Row):
    series: Line
    number: Count
    model: Word
    labels: Count
    spent: Count
    revision: Count | None
    fold_scores: dict[Word, FoldScore] | None
    kept: StrictBool = True
    created_at: AwareDatetime


class Predictions(Row):
    version: Line
    rows: list[tuple[StrictStr | None, StrictFloat, StrictStr | None, StrictStr | None]]
    candidates: list[list[StrictStr]] | None


class LabelCheck(Row):
    series: Line
    model: Word
    rows: list[tuple[Text, StrictFloat, StrictBool]]
    checked_at: AwareDatetime
