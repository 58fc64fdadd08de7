"""What a worker keeps in memory between a project's jobs, so that a retrain reloads nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from uuid import UUID

from annotator.corpus.services import all_documents
from annotator.jobs.leases import Lease, Postponed
from annotator.kb.services import all_entities
from annotator.labeling import series
from annotator.labeling.labels import training_labels
from annotator.labeling.models import Series
from annotator.projects.models import Project
from annotator.training.models import Version
from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.records import Label, Span, labels_of, spans_of

PROJECTS_KEPT = 2


class Workspace:
    """One series of one project. Nothing that is cached here can change within a series."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.number = project.series
        self._settings = project.modeling_settings
        self.kb = KnowledgeBase(all_entities(project), project.language)
        self.documents = all_documents(project)
        self._corpora: dict[bool, Corpus] = {}
        self._linkers: dict[int, Linker] = {}

    @contextmanager
    def writing(self, lease: Lease) -> Iterator[None]:
        """`Lease.writing`, except that the job starts over if the project has moved to another series."""
        with lease.writing():
            if lease.project.series != self.number:
                raise Postponed
            yield

    @cached_property
    def embeddings(self) -> Embeddings:
        return Embeddings(self._settings.encoder_name, self._settings.device)

    def corpus(self, *, encoded: bool) -> Corpus:
        if encoded not in self._corpora:
            embeddings = self.embeddings if encoded else None
            self._corpora = {
                encoded: Corpus(self.kb, self.documents, embeddings, retrieve=self._settings.retrieve)
            }
        return self._corpora[encoded]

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

    def labels(self) -> dict[Span, Label]:
        """The only labels that selection and training are ever given."""
        return self._imported_labels | training_labels(self._project)

    def linker(self, version: Version) -> Linker:
        if version.number not in self._linkers:
            self.remember(version, Linker.from_bytes(version.path.read_bytes(), self.kb))
        return self._linkers[version.number]

    def remember(self, version: Version, linker: Linker) -> None:
        self._linkers = {version.number: linker}


_kept: dict[UUID, Workspace] = {}


def open_workspace(project: Project) -> Workspace:
    if project.key in _kept and _kept[project.key].number != project.series:
        close_workspace(project)
    workspace = _kept.pop(project.key, None)
    if len(_kept) >= PROJECTS_KEPT:
        del _kept[next(iter(_kept))]
    _kept[project.key] = workspace or Workspace(project)
    return _kept[project.key]


def close_workspace(project: Project) -> None:
    _kept.pop(project.key, None)
