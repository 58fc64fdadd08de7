import re
from dataclasses import replace

import pytest
import torch

from modeling.errors import InputError
from modeling.records import labels_of, spans_of
from modeling.refined import checkpoint
from modeling.refined.presets import preset_of
from modeling.refined.schedule import FOLD, LABELS
from modeling.settings import ENGLISH_ENCODER, Settings
from tests.refined.sample import POOL, TAUGHT

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU: the CUDA path is untested")


def with_memory_for(chunks, run):
    def check(module, arguments, named):
        if module.training and len(named["input_ids"]) > chunks:
            raise torch.OutOfMemoryError

    run.reader.network.mention_encoder.register_forward_pre_hook(check, with_kwargs=True)
    return run


def test_progress_shows_the_loss_and_reaches_the_end(start, linker):
    run, reports = start(), []
    run.finish(lambda *report: reports.append(report))
    steps, shares = zip(*reports, strict=True)
    assert all(re.fullmatch(r"(Warming up|Fine-tuning), loss \d+\.\d\d", step) for step in steps)
    assert (list(shares), shares[-1]) == (sorted(set(shares)), 1)
    assert run.linker().to_bytes() == linker.to_bytes()


def test_another_seed_gives_another_run(start, finished):
    run = start(seed=1)
    run.step()
    assert run.history.losses != finished.history.losses[:1]


def test_slices_in_fresh_runs_give_the_same_linker(start, finished, linker, tmp_path):
    done = 0
    for stop in 1, 8, len(finished.history.losses) - 1, len(finished.history.losses):
        run = start(folder=tmp_path)
        assert len(run.history.losses) == done
        while done < stop:
            run.step()
            done += 1
        run.save()
    assert run.share == 1
    assert start(folder=tmp_path).linker().to_bytes() == linker.to_bytes()


def test_a_kill_in_mid_checkpoint_leaves_the_last_one(start, linker, tmp_path):
    run = start(folder=tmp_path)
    while run.share <= 0.5:
        run.step()
    run.save()
    (tmp_path / f"{checkpoint.FILE}.partial").write_bytes(b"what a kill left of the next one")

    run = start(folder=tmp_path)
    assert 0.5 < run.share < 1
    run.finish()
    assert run.linker().to_bytes() == linker.to_bytes()


def test_a_checkpoint_that_is_damaged_or_of_another_run_is_ignored(start, tmp_path):
    run = start(folder=tmp_path)
    run.step()
    run.save()
    assert start(folder=tmp_path).share > 0
    assert start(folder=tmp_path, labels=labels_of(TAUGHT[1:])).share == 0
    assert start("focal", folder=tmp_path).share == 0
    path = tmp_path / checkpoint.FILE
    path.write_bytes(path.read_bytes()[:-100])
    assert start(folder=tmp_path).share == 0


def test_training_stops_early_and_goes_back_to_the_last_epoch_that_did_no_harm(start, monkeypatch):
    run, fold_losses, weights = start(epochs=9), iter([0.5, 0.4, 0.42, 0.46, 0.7]), []
    judge = run.course.judge

    def verdict(self, *arguments):
        weights.append(run.reader.network.mention_projection.detach().clone())
        real = original(self, *arguments)
        return replace(real, scores={"refined": replace(real.scores["refined"], loss=next(fold_losses))})

    original = type(judge).verdict
    monkeypatch.setattr(type(judge), "verdict", verdict)
    while run.course.steps[run.history.step].stage != FOLD:
        run.step()

    assert run.history.fold_losses == [0.5, 0.4, 0.42, 0.46, 0.7]
    assert [torch.equal(run.reader.network.mention_projection, w) for w in weights] == [0, 0, 1, 0, 0]


def test_the_batch_halves_when_memory_runs_out_and_the_losses_stay_the_same(start):
    roomy, tight = start(dropout=0.0), with_memory_for(3, start(dropout=0.0))
    for run in roomy, tight:
        run.reader.mixed = False
        while run.course.steps[run.history.step - 1].stage != LABELS:
            run.step()
    assert (roomy.optimiser.at_once, tight.optimiser.at_once) == (8, 2)
    assert tight.history.losses == pytest.approx(roomy.history.losses, rel=1e-3)


def test_too_little_memory_for_one_chunk_is_said_plainly(start):
    with pytest.raises(InputError, match="ran out of memory"):
        with_memory_for(0, start()).finish()


def test_only_the_auto_preset_follows_the_gpu():
    assert preset_of(Settings(), gpu=True).encoder == ENGLISH_ENCODER
    assert preset_of(Settings(preset="auto"), gpu=True).encoder == "FacebookAI/roberta-base"
    assert preset_of(Settings(preset="auto"), gpu=False) == preset_of(Settings(), gpu=True)
    assert preset_of(Settings(preset="paper", encoder="mine"), gpu=False).encoder == "mine"


@needs_cuda
def test_cuda_trains_in_mixed_precision_and_resumes_on_the_cpu(start, corpus, tmp_path):
    run, kinds = start(folder=tmp_path, device="cuda"), set()
    layer = run.reader.network.mention_encoder.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(lambda *passed: kinds.add((passed[2].device.type, passed[2].element_size())))
    run.finish()
    run.save()
    assert kinds == {("cuda", 2)}
    assert start(folder=tmp_path).share == 1
    assert len(run.linker().predict(corpus, spans_of(POOL))) == len(spans_of(POOL))


@needs_cuda
def test_cuda_halves_the_batch_when_memory_runs_out(start):
    run = with_memory_for(3, start(device="cuda"))
    run.finish()
    assert run.optimiser.at_once <= 3
