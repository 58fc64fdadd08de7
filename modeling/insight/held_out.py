"""What a linker makes of each training label when it has not been trained on that label's document."""

from collections.abc import Iterator
from dataclasses import dataclass

from modeling.corpus import Corpus
from modeling.evaluation.audit import passage_of
from modeling.evaluation.metrics import Outcome
from modeling.hashing import stable_rank
from modeling.insight.thresholds import Judged
from modeling.learning import train
from modeling.linker import Linker
from modeling.records import Label, Labels, Prediction, Span

FOLDS = 5
# With fewer documents a fold would take too many labels with it, so passages are held out instead.
FEW_DOCUMENTS = 20
SUSPECT_CONFIDENCE = 0.9


@dataclass(frozen=True, slots=True)
class HeldOut:
    span: Span
    cluster: str
    label: Label
    prediction: Prediction

    @property
    def judged(self) -> Judged:
        right = Outcome.of(self.cluster, self.label, self.prediction).answered_right
        return Judged(self.cluster, self.prediction.confidence, right)

    @property
    def suspect(self) -> bool:
        """The linker is sure of another answer, although it considered the labelled one."""
        listed = {candidate.id for candidate in self.prediction.candidates}
        considered = not self.label.entities or not listed.isdisjoint(self.label.entities)
        return considered and not self.judged.right and self.prediction.confidence >= SUSPECT_CONFIDENCE


def held_out_folds(corpus: Corpus, labels: Labels, linker: Linker) -> Iterator[list[HeldOut]]:
    """A fold at a time, each predicted by a linker like `linker` that was trained on the others."""
    few = len({span.document for span in labels}) < FEW_DOCUMENTS
    clusters = {span: passage_of(span) if few else span.document for span in sorted(labels)}
    ordered = sorted(set(clusters.values()), key=lambda name: stable_rank(linker.settings.seed, "fold", name))
    for fold in range(FOLDS):
        hidden = set(ordered[fold::FOLDS])
        rest = {span: label for span, label in labels.items() if clusters[span] not in hidden}
        spans = [span for span in clusters if span not in rest and not labels[span].rejected]
        predictions = train(corpus, rest, linker.settings, linker).predict(corpus, spans) if spans else []
        yield [HeldOut(s, clusters[s], labels[s], p) for s, p in zip(spans, predictions, strict=True)]
