"""What a worker keeps in memory between a project's jobs, so that a retrain reloads nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from uuid import UUID

from annotator.corpus.services import all_documents
from annotator.jobs.leases import Lease, Postponed
from annotator.kb import proposals
from annotator.kb.services import all_entities
from annotator.labeling import series
from annotator.labeling.models import Series
from annotator.labeling.teaching import teaching
from annotator.projects.models import Project
from annotator.training.models import Version
from annotator.training.versions import read_linker
from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.records import Document, Label, Mention, Span, labels_of, spans_of
from worker.shards import embeddings_of

PROJECTS_KEPT = 2


class Workspace:
    """One series of one project. It is opened anew when a proposed entity is accepted."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.number = project.series
        self._settings = project.modeling_settings
        self._accepted = proposals.accepted(project)
        self.kb = KnowledgeBase(all_entities(project), project.language)
        unaccepted = proposals.replacements(project)
        self.documents = [without_candidates(d, unaccepted) for d in all_documents(project)]
        self._corpora: dict[bool, Corpus] = {}
        self._linkers: dict[int, Linker] = {}
        # Mentions that only labels have, since an expert added or corrected them; and the documents
        # of which the corpus has yet to be told.
        self._marked: dict[str, dict[Span, Mention]] = defaultdict(dict)
        self._changed: set[str] = set()

    def is_current(self, project: Project) -> bool:
        return project.series == self.number and proposals.accepted(project) == self._accepted

    @contextmanager
    def writing(self, lease: Lease) -> Iterator[None]:
        """`Lease.writing`, except that the job starts over if the workspace has gone out of date."""
        with lease.writing():
            if not self.is_current(lease.project):
                raise Postponed
            yield

    @cached_property
    def embeddings(self) -> Embeddings:
        return embeddings_of(self._project, self._settings.encoder_name)

    def corpus(self, *, encoded: bool) -> Corpus:
        """It holds the mentions of every label that `labels` has returned so far."""
        if encoded not in self._corpora:
            embeddings = self.embeddings if encoded else None
            self._corpora = {
                encoded: Corpus(self.kb, self.documents, embeddings, retrieve=self._settings.retrieve)
            }
            self._changed = set(self._marked)
        if self._changed:
            revised = [self._with_marked_mentions(key) for key in sorted(self._changed)]
            self._corpora[encoded].revise(revised)
            self._changed = set()
        return self._corpora[encoded]

    def _with_marked_mentions(self, key: str) -> Document:
        """A corrected mention stands beside its original, to which picks and the reserve still refer."""
        document = self.by_id[key]
        mentions = [*(document.mentions or ()), *self._marked[key].values()]
        return replace(document, mentions=tuple(sorted(mentions, key=lambda m: (m.start, m.end))))

    @cached_property
    def texts(self) -> dict[str, str]:
        return {document.id: document.text for document in self.documents}

    @cached_property
    def split(self) -> series.Split:
        return series.load(Series.objects.get(project=self._project, number=self.number))

    @cached_property
    def pool(self) -> list[Span]:
        spans = spans_of(document for document in self.documents if document.role == "pool")
        return [span for span in spans if span not in self.split.aside]

    @cached_property
    def prior_choices(self) -> list[str | None]:
        return self.corpus(encoded=True).prior_choices([scored.span for scored in self.split.reserve])

    @cached_property
    def _imported_labels(self) -> dict[Span, Label]:
        return labels_of(document for document in self.documents if document.role == "pool")

    @cached_property
    def by_id(self) -> dict[str, Document]:
        return {document.id: document for document in self.documents}

    def _uploaded(self, span: Span) -> Mention | None:
        mentions = self.by_id[span.document].mentions or ()
        return next((m for m in mentions if (m.start, m.end) == (span.start, span.end)), None)

    def labels(self) -> dict[Span, Label]:
        labels, marked = teaching(self._project, self._imported_labels, self.split)
        for span, original in marked.items():
            self._mark(span, self._uploaded(original))
        return labels

    def _mark(self, span: Span, original: Mention | None) -> None:
        if span not in (marked := self._marked[span.document]):
            marked[span] = Mention(span.start, span.end, candidates=original.candidates if original else None)
            self._changed.add(span.document)

    def linker(self, version: Version) -> Linker:
        if version.number not in self._linkers:
            self.remember(version, Linker.from_bytes(read_linker(version), self.kb))
        return self._linkers[version.number]

    def remember(self, version: Version, linker: Linker) -> None:
        self._linkers = {version.number: linker}


def without_candidates(document: Document, unwanted: Collection[str]) -> Document:
    if not unwanted:
        return document
    mentions = (
        replace(m, candidates=m.candidates and tuple(c for c in m.candidates if c.id not in unwanted))
        for m in document.mentions or ()
    )
    return replace(document, mentions=tuple(mentions))


_kept: dict[UUID, Workspace] = {}


def open_workspace(project: Project) -> Workspace:
    if project.key in _kept and not _kept[project.key].is_current(project):
        close_workspace(project)
    workspace = _kept.pop(project.key, None)
    if len(_kept) >= PROJECTS_KEPT:
        del _kept[next(iter(_kept))]
    _kept[project.key] = workspace or Workspace(project)
    return _kept[project.key]


def close_workspace(project: Project) -> None:
    _kept.pop(project.key, None)
