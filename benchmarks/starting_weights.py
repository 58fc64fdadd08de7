"""Fit the starting weights of the `tensor` model on the corpora's train splits.

    python -m benchmarks.starting_weights DATA_DIR

This replaces the weights that Tightlink ships. Candidates and coherence depend on the weights in use, so
after a change of features run it twice. As a benchmark, it shows what a corpus loses by being left out.
"""

import json
import random
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import modeling.features
from benchmarks.command import kept_unless
from benchmarks.corpora import SIX, Task, for_tuning
from benchmarks.results import percent, table
from modeling.arrays import Floats, Ints, list_ranks, list_softmax, offsets_of, owners_of
from modeling.features.weights import KINDS, STARTING_WEIGHTS, StartingWeights, Weights
from modeling.tensor.evidence import Evidence
from modeling.tensor.gate import IMPOSSIBLE, design_matrix
from modeling.tensor.likelihood import log_loss
from modeling.tensor.parameters import answer_matrix, targets_of

# Two corpora also serve with retrieved candidates, or namesakes would be known only as places and persons.
CORPORA = [*((name, False) for name in (*SIX, "coarsewsd20")), ("wiki8", True), ("coarsewsd20", True)]
REMEMBERED = (0, 0, 50, 200, 500)
MENTIONS = 800
PENALTY = 1e-3
# Every other feature can only speak for a candidate, and is held at zero or above.
EITHER_SIGN = {"popularity_unknown", "description_length", "name_length", "not_given"}
# The fit is shrunk towards these guesses, so that what seven corpora happen not to need is not unlearnt.
GUESSES = {
    "similarity": 3,
    "same_stems": 1.5,
    "initials": 2,
    "full_form": 2,
    "string_alias": 3,
    "string_passage": 3,
    "popularity": 2,
    "popular_namesake": 2,
    "log_prior": 2.5,
    "mention_profile": 1,
    "mention_shift": 2,
    "context_profile": 4,
    "document_profile": 2,
    "document_words": 2,
    "near_words": 1,
    "company_vector": 2,
    "company_words": 1,
    "same_string": 3,
    "nearest_string": 1,
    "nearest_context": 1,
}
GATE_GUESSES = {"not_in_kb:string_was_nil": 3, "not_in_kb:context_profile": -3}


@dataclass(frozen=True)
class Sample:
    """Choices among options with features, of which `targets` marks the right ones."""

    offsets: Ints
    features: Mapping[str, Floats]
    targets: Floats
    start: Floats | float = 0.0


@dataclass(frozen=True)
class Trial:
    """Some mentions of one corpus, seen with `remembered` labels of other documents in memory."""

    corpus: str
    retrieved: bool
    kinds: Ints
    remembered: int
    ranking: Sample
    gate: Sample


def trials_of(name: str, retrieved: bool, task: Task) -> list[Trial]:
    corpus, rng, trials = task.corpus, random.Random(0), []
    for number, remembered in enumerate(REMEMBERED):
        asked, known = (task.pool, task.held_out) if number % 2 == 0 else (task.held_out, task.pool)
        spans, labelled = (
            rng.sample([*s], min(n, len(s))) for s, n in ((asked, MENTIONS), (known, remembered))
        )
        examples = corpus.examples(spans)
        memory = corpus.examples(labelled).views, answer_matrix([known[s] for s in labelled], corpus.kb)
        evidence = Evidence.of(corpus.featurizer, corpus.featurizer.weights, examples, *memory)
        answers, pairs = answer_matrix([asked[span] for span in spans], corpus.kb), evidence.pairs
        columns = [f"{side}:{n}" for side in ("not_in_kb", "not_listed") for n in evidence.gate_features]
        gate = Sample(
            3 * np.arange(len(spans) + 1),
            dict(zip(columns, design_matrix(evidence.gate_features).T, strict=True)),
            np.eye(3)[evidence.outcomes(answers)].ravel(),
            np.outer(evidence.gate_features["no_candidates"], [IMPOSSIBLE, 0, 0]).ravel(),
        )
        ranking = Sample(pairs.offsets, pairs.features, targets_of(answers, pairs))
        trials.append(
            Trial(name, retrieved, examples.surroundings.kind[pairs.rows], remembered, ranking, gate)
        )
    return trials


def fit(samples: list[Sample], *, signed: bool = False, centre: Weights) -> dict[str, float]:
    """Maximum likelihood, with the weights shrunk towards `centre`."""
    names = list(dict.fromkeys(name for sample in samples for name in sample.features))
    designs = [
        np.column_stack([s.features.get(name, np.zeros(len(s.targets))) for name in names]).astype(np.float32)
        for s in samples
    ]
    size = sum(sample.targets.sum() for sample in samples)
    prior = np.array([centre.get(name, 0.0) for name in names])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        loss, gradient = (
            PENALTY / 2 * float((weights - prior) @ (weights - prior)),
            PENALTY * (weights - prior),
        )
        for sample, design in zip(samples, designs, strict=True):
            scores = sample.start + (design @ weights.astype(np.float32)).astype(np.float64)
            rows = owners_of(sample.offsets)
            residuals = list_softmax(scores, sample.offsets) * np.bincount(rows, sample.targets)[rows]
            loss += log_loss(scores, sample.offsets, sample.targets) / size
            gradient += (residuals - sample.targets).astype(np.float32) @ design / size
        return loss, gradient

    bounds = [(None if signed or name in EITHER_SIGN else 0, None) for name in names]
    found = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x
    return {name: round(float(weight), 2) for name, weight in zip(names, found, strict=True)}


def of_kind(trial: Trial, kind: int) -> Sample:
    chosen, sample = trial.kinds == kind, trial.ranking
    offsets = offsets_of(np.unique(owners_of(sample.offsets)[chosen], return_counts=True)[1])
    return Sample(offsets, {name: v[chosen] for name, v in sample.features.items()}, sample.targets[chosen])


def fit_all(trials: list[Trial]) -> StartingWeights:
    shared = fit([trial.ranking for trial in trials], centre=GUESSES)
    centre = {name: (weight + GUESSES.get(name, 0)) / 2 for name, weight in shared.items()}
    by_kind = [fit([of_kind(trial, kind) for trial in trials], centre=centre) for kind in KINDS]
    gate = fit([trial.gate for trial in trials], signed=True, centre=GATE_GUESSES)
    sides = [
        {name.removeprefix(side): weight for name, weight in gate.items() if name.startswith(side)}
        for side in ("not_in_kb:", "not_listed:")
    ]
    return StartingWeights(*by_kind, *sides)


def zero_label_accuracy(trials: Iterable[Trial], weights: StartingWeights) -> float:
    right = in_kb = 0.0
    for trial in trials:
        if not trial.remembered:
            scores = weights.scores(trial.ranking.features, trial.kinds)
            right += np.count_nonzero(trial.ranking.targets[list_ranks(scores, trial.ranking.offsets) == 0])
            in_kb += trial.gate.targets.reshape(-1, 3)[:, [0, 2]].sum()
    return right / in_kb


def write(weights: StartingWeights) -> None:
    path = Path(modeling.features.__file__).with_name("starting_weights.json")
    path.write_text(json.dumps(asdict(weights), indent=2) + "\n")


def all_trials(data: Path) -> list[Trial]:
    trials = []
    for name, retrieved in CORPORA:
        print(f"Reading {name}", file=sys.stderr, flush=True)
        trials += trials_of(name, retrieved, for_tuning(data, name, retrieved=retrieved))
    return trials


def left_out(data: Path) -> list[list[str]]:
    """A corpus is left out in both its forms, with given and with retrieved candidates."""
    trials, rows = all_trials(data), []
    others = {name: fit_all([t for t in trials if t.corpus != name]) for name in dict(CORPORA)}
    for name, retrieved in CORPORA:
        own = [trial for trial in trials if (trial.corpus, trial.retrieved) == (name, retrieved)]
        accuracies = (zero_label_accuracy(own, weights) for weights in (STARTING_WEIGHTS, others[name]))
        rows.append([name + ", retrieved" * retrieved, *(percent([each]) for each in accuracies)])
    return rows


def tables(data: Path, quick: bool) -> dict[str, str]:
    rows = kept_unless(quick, "starting_weights/left-out", partial(left_out, data))
    return {"starting-weights": table(["corpus", "shipped weights", "fitted without this corpus"], rows)}


if __name__ == "__main__":
    write(fit_all(all_trials(Path(sys.argv[1]))))
