import math

import pytest
import torch

from modeling.refined.losses import cross_entropy, focal_loss, losses
from modeling.refined.network import candidate_scores
from modeling.refined.schedule import LABELS, WARM_UP


def losses_of(run, corpus, debias, stage=LABELS):
    batch = next(step.batch for step in run.course.steps if step.stage == stage)
    run.reader.network.eval().zero_grad()
    return losses(run.reader, corpus.featurizer, run.course.lessons, batch, debias)


def reached(run, loss):
    run.reader.network.zero_grad()
    loss.backward(retain_graph=True)
    weights = run.reader.network.named_parameters()
    return {name.split(".")[0] for name, value in weights if value.grad is not None and value.grad.any()}


def weights_after(run):
    run.finish()
    return torch.cat([value.detach().flatten() for value in run.reader.network.parameters()])


def test_the_combined_loss_sends_no_gradient_to_the_encoders(finished, corpus):
    found = losses_of(finished, corpus, "cft")
    assert reached(finished, found.combined) == {"combination"}
    assert reached(finished, found.typing) == {"mention_encoder", "typing", "typing_bias"}
    assert reached(finished, found.description) == {
        "mention_encoder",
        "mention_projection",
        "description_encoder",
        "description_projection",
    }


def test_cft_adds_mu_times_the_masked_loss_to_the_description_loss_alone(finished, corpus):
    plain, masked, cft = (losses_of(finished, corpus, name) for name in ("none", "entity-masking", "cft"))
    assert masked.description.item() != pytest.approx(plain.description.item())
    assert cft.description.item() == pytest.approx((plain.description + 0.1 * masked.description).item())
    assert (cft.typing, cft.combined) == (plain.typing, plain.combined)


def test_mu_zero_equals_plain_training_and_so_does_cfi(start):
    plain, cft = weights_after(start("none")), weights_after(start("cft"))
    assert torch.equal(weights_after(start("cft", mu=0.0)), plain)
    assert torch.equal(weights_after(start("cfi")), plain)
    assert not torch.equal(cft, plain)


def test_the_warm_up_does_not_teach_the_combining_layer(finished, corpus):
    found = losses_of(finished, corpus, "cft", WARM_UP)
    assert found.combined == 0 < found.description


def test_focal_loss_discounts_an_answer_by_the_square_of_its_doubt(finished, corpus):
    logits, targets = torch.tensor([[0.8, 0.2]]).log(), torch.tensor([[1.0, 0.0]])
    assert cross_entropy(logits, targets).item() == pytest.approx(-math.log(0.8))
    assert focal_loss(logits, targets).item() == pytest.approx(-(0.2**2) * math.log(0.8), rel=1e-4)
    assert losses_of(finished, corpus, "focal").description < losses_of(finished, corpus, "none").description


def test_the_typing_score_is_minus_the_distance_to_the_candidates_types():
    predicted, types = torch.tensor([[0.9, 0.2]]).logit(), torch.eye(2)
    scores = candidate_scores(torch.zeros(1, 3), predicted, types, torch.tensor([[1, 0]]))
    assert scores[0, :, 1].tolist() == pytest.approx([-math.hypot(0.9, 0.8), -math.hypot(0.1, 0.2)])


def test_padding_gets_no_probability_but_a_prior_of_zero_does(finished):
    network, zeros = finished.reader.network, torch.zeros(1, 2, 2)
    logits = network.combined_logits(zeros, zeros, torch.tensor([[0, -1]]))
    candidate, padding, _ = logits.softmax(dim=1)[0]
    assert (candidate > 0, padding, logits[0, -1]) == (True, 0, 0)
