"""Making sure that an archive's lines agree with each other, before any of them is stored."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from safetensors import SafetensorError

from annotator.archive.reading import Archive, fault
from annotator.archive.rows import linker_file
from modeling.errors import InputError
from modeling.formats.faults import listed, shown
from modeling.linker_file import stored_settings
from modeling.progress import Progress

# The columns in which no two of a table's lines may agree. With none, the table has at most one line.
_UNIQUE = {
    "project": (),
    "kb": (),
    "detection": (),
    "people": ("username",),
    "members": ("user",),
    "entities": ("key",),
    "proposals": ("key",),
    "former_entities": ("key",),
    "documents": ("key",),
    "series": ("number",),
    "holdouts": ("series",),
    "picks": ("document", "start", "end"),
    "versions": ("number",),
    "predictions": ("version",),
    "label_checks": ("series",),
}


def check_archive(archive: Archive, progress: Progress, *, allow_models: bool) -> None:
    """Raises InputError with the first fault."""
    checker = _Checker(archive, progress)
    checker.entities()
    checker.documents()
    checker.labels()
    checker.versions()
    for table in archive.counts.keys() - checker.seen:
        checker.table(table)
    named = {
        *checker.encoders,
        *(project.encoder for _, project in archive.rows("project")),
        *(detection.choices.get("model") for _, detection in archive.rows("detection")),
    }
    if (models := sorted(filter(None, named))) and not allow_models:
        raise InputError(
            f"The archive names the models {listed(models)}, which the server would download or open. "
            "Import it again and allow them if you trust them."
        )


class _Checker:
    def __init__(self, archive: Archive, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._lines, self._total = 0, sum(archive.counts.values())
        self._place = ("project", 1)
        self.seen: set[str] = set()
        self.encoders: set[str] = set()
        self._ids: set[str] = set()
        # Each document's id and length by its line, and its mentions' places by its id.
        self._documents: dict[int, tuple[str, int]] = {}
        self._mentions: dict[str, set[tuple[int, int]]] = {}

    def _rows(self, table: str) -> Iterable[tuple[int, Any]]:
        self.seen.add(table)
        taken: set[Hashable] = set()
        for line, row in self._archive.rows(table):
            self._place, self._lines = (table, line), self._lines + 1
            self._progress("Checking the archive", self._lines / self._total)
            key = tuple(getattr(row, column) for column in _UNIQUE[table]) if table in _UNIQUE else line
            self._require(key not in taken, "an earlier line is repeated")
            taken.add(key)
            yield line, row

    def table(self, table: str) -> dict[int, Any]:
        return dict(self._rows(table))

    def _each(self, table: str, found: dict[int, Any]) -> Iterable[tuple[int, Any]]:
        for line, row in found.items():
            self._place = (table, line)
            yield line, row

    def _require(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise fault(*self._place, otherwise)

    def _require_known(self, ids: Iterable[str]) -> None:
        if unknown := [key for key in ids if key not in self._ids]:
            raise fault(*self._place, f"the entity {shown(unknown[0])} is not in the knowledge base")

    def _require_span(self, start: int, end: int, length: int) -> None:
        self._require(start < end <= length, f"the span from {start} to {end} is not within its document")

    def entities(self) -> None:
        self._ids = {row.key for _, row in self._rows("entities")}
        for _, kb in self._rows("kb"):
            self._require(0 < kb.size == len(self._ids), "the size is not the number of entities")
        proposals, former = self.table("proposals"), self.table("former_entities")
        self._ids.update(row.key for row in (*proposals.values(), *former.values()))
        for _, proposal in self._each("proposals", proposals):
            self._require_known(filter(None, [proposal.merged_into]))
        for _, entity in self._each("former_entities", former):
            self._require_known(filter(None, [entity.successor]))

    def documents(self) -> None:
        sizes: Counter[int] = Counter()
        for line, document in self._rows("documents"):
            self._require(self._archive.counts["kb"], "there is a document but no knowledge base")
            self._require(document.length == len(document.text), "the length is not that of the text")
            for start, end, label, candidates, _ in document.mentions:
                self._require_span(start, end, document.length)
                self._require_known([*(label or ()), *(key for key, _ in candidates or ())])
            self._documents[line] = document.key, document.length
            self._mentions[document.key] = {mention[:2] for mention in document.mentions}
            sizes[document.upload] += 1
        for line, upload in self._rows("uploads"):
            self._require(upload.size == sizes[line], "the size is not the number of documents")

    def labels(self) -> None:
        """A verdict that was superseded may name an entity that has since gone."""
        picks, assignments, answers, decisions = map(
            self.table, ("picks", "assignments", "answers", "decisions")
        )
        lengths = {line: self._documents[pick.document][1] for line, pick in picks.items()}
        for line, pick in self._each("picks", picks):
            self._require_span(pick.start, pick.end, lengths[line])
            if pick.decision:
                self._require(decisions[pick.decision].pick == line, "the decision is another mention's")
                self._require_known(decisions[pick.decision].entities)
        for line, assignment in self._each("assignments", assignments):
            answer = answers.get(assignment.answer)
            self._require(not answer or answer.assignment == line, "the answer is another assignment's")
            if assignment.state == "answered":
                self._require(answer, "the answer is missing")
                self._require_known(answers[assignment.answer].entities)
        for _, answer in self._each("answers", answers):
            self._require_span(answer.start, answer.end, lengths[assignments[answer.assignment].pick])
        for _, decision in self._each("decisions", decisions):
            self._require_span(decision.start, decision.end, lengths[decision.pick])

        project = self.table("project").get(1)
        self._place = ("project", 1)
        charged = sum(assignment.charged for assignment in assignments.values())
        self._require(project, "the project is missing")
        self._require(
            project and charged == project.spent <= project.budget, "the budget does not fit the answers"
        )

    def versions(self) -> None:
        reserves = {}
        for _, holdout in self._rows("holdouts"):
            for document, start, end, *_ in (*holdout.aside, *holdout.reserve):
                known = (start, end) in self._mentions.get(document, ())
                self._require(known, "a mention that is set aside is in no document")
            reserves[holdout.series] = len(holdout.reserve)
        for line, _ in self._rows("series"):
            self._require(line in reserves, "the series has no holdout")

        versions, predicted = self.table("versions"), set()
        for _, predictions in self._rows("predictions"):
            size = reserves[versions[predictions.version].series]
            lists = (predictions.rows, predictions.candidates or predictions.rows)
            self._require({*map(len, lists)} == {size}, "the predictions are not those of the reserve")
            predicted.add(predictions.version)
        for line, version in self._each("versions", versions):
            self._require(line in predicted, "the version has no predictions")
            self._progress("Checking the linkers", 1)
            if version.kept:
                self._linker(version)

    def _linker(self, version: Any) -> None:
        """As far as that can be done without loading a model."""
        name = linker_file(version.number)
        data = self._archive.read(name)
        try:
            settings = stored_settings(data)
        except (SafetensorError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"The archive is damaged: {name} is not a linker.") from error
        self._require(settings.model == version.model, f"{name} holds another model")
        self._require(isinstance(settings.encoder, str), f"the encoder in {name} is not a name")
        self.encoders.add(settings.encoder)
