"""Linking a text that an admin has pasted, as the version's bundle would."""

from dataclasses import asdict, replace
from weakref import WeakKeyDictionary

from annotator import storage
from annotator.jobs.leases import Lease
from annotator.labeling.detection import taught_settings
from annotator.projects.models import Project
from annotator.training import exports
from modeling.candidates.detection import Detector
from modeling.candidates.detection_settings import DetectionSettings
from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.features.featurizer import Featurizer
from modeling.records import Document
from worker.workspace import Workspace, open_workspace

CANDIDATES_SHOWN = 5

# These are slow to build for a large knowledge base, and go when their workspace does.
_featurizers: WeakKeyDictionary[Workspace, Featurizer] = WeakKeyDictionary()
_detectors: WeakKeyDictionary[Workspace, tuple[DetectionSettings, Detector]] = WeakKeyDictionary()


def link_text(lease: Lease) -> None:
    project = lease.project
    version = exports.numbered(project, lease.job.arguments["version"], to_link=True)
    text = storage.read(lease.job.upload).decode()
    lease.report("Finding mentions", 0.1)
    workspace = open_workspace(project)
    document = Document("pasted", text, _detector(project, workspace).find(text))

    lease.report("Linking", 0.5)
    corpus = Corpus(workspace.kb, [document], None, featurizer=_featurizer(project, workspace))
    predictions = workspace.linker(version).predict(corpus, document.spans)
    links = [
        {"start": start, "end": end, **asdict(replace(p, candidates=p.candidates[:CANDIDATES_SHOWN]))}
        for (_, start, end), p in zip(document.spans, predictions, strict=True)
    ]
    lease.finish(version=version.number, model=version.model, links=links)


def _detector(project: Project, workspace: Workspace) -> Detector:
    settings = taught_settings(project)
    if workspace not in _detectors or _detectors[workspace][0] != settings:
        _detectors[workspace] = settings, Detector(workspace.kb.entities, settings, project.device)
    return _detectors[workspace][1]


def _featurizer(project: Project, workspace: Workspace) -> Featurizer:
    """One that leaves nothing of the text in the embedding cache."""
    if workspace not in _featurizers:
        _featurizers[workspace] = Featurizer(
            workspace.kb,
            Embeddings(workspace.embeddings.encoder_name, project.device, cached=False),
            entity_vectors=workspace.corpus(encoded=True).featurizer.comparison.vectors,
        )
    return _featurizers[workspace]
