"""All that a fine-tuning will be taught and judged on, prepared from the labels and the pool."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from modeling.corpus import Corpus
from modeling.ranking import Ranking
from modeling.records import Labels, Span
from modeling.refined.chunks import Chunker
from modeling.refined.judging import Judge
from modeling.refined.lessons import Lessons, early_stopping_fold, from_kb, from_labels, from_pool
from modeling.refined.presets import Preset
from modeling.refined.questions import Questions
from modeling.refined.schedule import Step, schedule
from modeling.settings import Settings
from modeling.tensor.evidence import label_groups
from modeling.tensor.model import TensorModel
from modeling.tensor.parameters import answer_matrix


@dataclass(frozen=True)
class Course:
    """The rows of the steps' chunks are rows of `lessons`."""

    lessons: Lessons
    steps: list[Step]
    judge: Judge

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        labels: Labels,
        pool: Sequence[Span],
        settings: Settings,
        preset: Preset,
        chunker: Chunker,
    ) -> "Course":
        """`pool` holds unlabelled mentions for the warm-up."""
        spans, seed = sorted(labels), settings.seed
        held_out = early_stopping_fold(label_groups(corpus.examples(spans)), seed)
        taught, fold = list(compress(spans, ~held_out)), list(compress(spans, held_out))
        tensor = fit_tensor(corpus, {span: labels[span] for span in taught}, settings)

        def ask(spans: Sequence[Span]) -> tuple[Questions, Ranking]:
            examples = corpus.examples(spans)
            ranking = tensor.rank(corpus.featurizer, examples)
            return Questions.of(corpus.featurizer, examples, ranking, preset.candidates), ranking

        questions, ranking = ask(fold)
        judge = Judge(questions, answer_matrix([labels[span] for span in fold], corpus.kb), ranking)
        labelled = from_labels(ask(taught)[0], answer_matrix([labels[span] for span in taught], corpus.kb))
        unlabelled, opinion = ask(pool)
        shortlists = np.vstack([labelled.shortlists, unlabelled.shortlists])
        warm_up = [
            from_kb(corpus.kb, shortlists, preset.from_kb, seed),
            from_pool(unlabelled, opinion, preset.from_pool, seed),
        ]
        parts = [Lessons.stack(warm_up), labelled, from_labels(judge.questions, judge.answers)]

        stages, first = [], 0
        for part in parts:
            chunks = chunker.mentions(list(part.places), preset.training_tokens, preset.margin, fixed=False)
            stages.append([replace(chunk, rows=chunk.rows + first) for chunk in chunks])
            first += len(part)
        return cls(Lessons.stack(parts), schedule(stages[0], stages[1], stages[2], preset, seed), judge)

    def digest(self) -> str:
        """Differs whenever other text, candidates or answers would be taught, or in another order."""
        digest = hashlib.sha256(self.lessons.shortlists.tobytes() + self.lessons.targets.tobytes())
        for step in self.steps:
            for chunk in step.batch:
                digest.update(chunk.tokens.tobytes() + chunk.ranges.tobytes())
        return digest.hexdigest()


def fit_tensor(corpus: Corpus, labels: Labels, settings: Settings) -> TensorModel:
    spans = sorted(labels)
    return TensorModel.fit(
        corpus.featurizer, corpus.examples(spans), [labels[s] for s in spans], settings, None
    )
