"""One fine-tuning, which can be paused, cancelled, killed and resumed without changing its result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor

from modeling.corpus import Corpus
from modeling.hashing import stable_rank
from modeling.linker import Linker
from modeling.progress import Progress, silent
from modeling.records import Labels, Span
from modeling.refined import checkpoint
from modeling.refined.chunks import Chunk
from modeling.refined.course import Course, fit_tensor
from modeling.refined.fold import FoldScore
from modeling.refined.judging import Verdict
from modeling.refined.losses import losses
from modeling.refined.model import RefinedModel
from modeling.refined.optimiser import Optimiser
from modeling.refined.presets import Preset, preset_of
from modeling.refined.reader import Reader
from modeling.refined.schedule import FOLD, WARM_UP
from modeling.refined.weighing import Mixture
from modeling.settings import Settings

# Training stops after this many epochs in a row that did the fold harm.
PATIENCE = 2
# A smaller rise in the fold's loss is chance, or growing confidence, and the later epoch ranks better.
HARMLESS_RISE = 0.05
STEPS_IN_SHOWN_LOSS = 10


@dataclass
class History:
    """`step` is the next one. There is a loss for each step taken, and a fold loss for each epoch."""

    step: int = 0
    losses: list[float] = field(default_factory=list)
    fold_losses: list[float] = field(default_factory=list)

    @property
    def loss(self) -> float | None:
        """The mean of the last few steps'."""
        recent = self.losses[-STEPS_IN_SHOWN_LOSS:]
        return sum(recent) / len(recent) if recent else None

    @property
    def epochs_since_best(self) -> int:
        """The best is the last epoch whose fold loss is about as low as any."""
        return [loss <= min(self.fold_losses) + HARMLESS_RISE for loss in self.fold_losses][::-1].index(True)


class FineTuning:
    """Takes up the checkpoint in `folder`, if that was made from the same labels, pool and settings."""

    def __init__(
        self,
        corpus: Corpus,
        labels: Labels,
        settings: Settings,
        pool: Sequence[Span],
        folder: Path | None = None,
        preset: Preset | None = None,
    ) -> None:
        self._corpus, self._labels, self._settings, self._folder = corpus, dict(labels), settings, folder
        gpu = settings.device != "cpu" and torch.cuda.is_available()
        preset = preset or preset_of(settings, gpu=gpu)
        with _seeded(settings.seed):
            self.reader = replace(Reader.pretrained(corpus.featurizer, preset, settings.device), mixed=True)
        self.course = Course.of(corpus, labels, pool, settings, preset, self.reader.chunker)
        self.optimiser = Optimiser(self.reader.network, preset.batch)
        self.history = History()
        self._best: dict[str, Tensor] = {}
        self._verdict: Verdict | None = None
        self._fingerprint = f"{preset} {settings.debias} {settings.seed} {self.course.digest()}"
        if folder:
            self._resume(folder)

    @property
    def share(self) -> float:
        return self.history.step / len(self.course.steps) if self.course.steps else 1.0

    def finish(self, progress: Progress = silent) -> None:
        while self.share < 1:
            progress(self.step(), self.share)

    def step(self) -> str:
        """Take the next step, and say in the user's words how training is going."""
        history, steps = self.history, self.course.steps
        step = steps[history.step]
        self.reader.network.train()
        with _seeded(stable_rank(self._settings.seed, history.step)):
            history.losses.append(self.optimiser.step(self._loss, step.batch, step.rate))
        history.step += 1
        if step.checked:
            self._judge()
            if history.epochs_since_best >= PATIENCE or steps[history.step].stage == FOLD:
                self.reader.network.load_state_dict(self._best, strict=False)
                history.step = [later.stage for later in steps].index(FOLD)
        return f"{'Warming up' if step.stage == WARM_UP else 'Fine-tuning'}, loss {history.loss:.2f}"

    def save(self) -> None:
        assert self._folder, "the run has no folder for a checkpoint"
        notes = {
            "history": asdict(self.history),
            "verdict": self._verdict and asdict(self._verdict),
            "at_once": self.optimiser.at_once,
        }
        groups: checkpoint.Groups = {
            "weights": self.optimiser.weights,
            "moments": self.optimiser.moments(),
            "best": self._best,
        }
        checkpoint.save(self._folder, self._fingerprint, notes, groups)

    def linker(self) -> Linker:
        """The result, once training has ended."""
        assert self.share == 1, "training has not ended"
        corpus, settings, verdict = self._corpus, self._settings, self._verdict
        if verdict:
            self.reader.network.combination.data.copy_(torch.tensor(verdict.combination))
        model = RefinedModel(
            fit_tensor(corpus, self._labels, settings),
            # By way of its stored form, whose weights are rounded, so that storing changes no prediction.
            Reader.restore(self.reader.state()),
            settings.debias,
            verdict.mixture if verdict else Mixture(),
            verdict.scores if verdict else {},
        )
        return Linker(corpus.kb, settings, model, len(self._labels)).as_model(settings.model)

    def _loss(self, chunks: Sequence[Chunk]) -> Tensor:
        featurizer, lessons = self._corpus.featurizer, self.course.lessons
        return losses(self.reader, featurizer, lessons, chunks, self._settings.debias).total

    def _judge(self) -> None:
        """`cfi` is judged without its second pass, so that it trains exactly as `none` does."""
        reader, judge, debias = self.reader, self.course.judge, self._settings.debias
        reader.vectors.clear()
        scores = reader.scores(
            self._corpus.featurizer, judge.questions, "none" if debias == "cfi" else debias
        )
        verdict = judge.verdict(scores, reader.network.combination.numpy(force=True))
        self.history.fold_losses.append(verdict.scores["refined"].loss)
        if self.history.epochs_since_best == 0:
            self._verdict = verdict
            self._best = {name: v.detach().to("cpu", copy=True) for name, v in self.optimiser.weights.items()}

    def _resume(self, folder: Path) -> None:
        if not (found := checkpoint.load(folder, self._fingerprint)):
            return
        notes, groups = found
        self.history, self.optimiser.at_once = History(**notes["history"]), notes["at_once"]
        self.reader.network.load_state_dict(groups["weights"], strict=False)
        self.optimiser.resume(groups["moments"])
        if verdict := notes["verdict"]:
            scores = {model: FoldScore(**score) for model, score in verdict["scores"].items()}
            self._verdict = Verdict(verdict["combination"], Mixture(**verdict["mixture"]), scores)
            self._best = dict(groups["best"])


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Dropout draws on torch's global generator, which is put back as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield
