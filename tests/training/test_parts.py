"""The parts of the methods that can be checked against arithmetic."""

from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from goodword.nlp.heads import HEADS, OUTPUT_WIDTH
from goodword.nlp.methods.svm import cognitive_labels
from goodword.nlp.model import Request
from goodword.nlp.model_files import SHIPPED_MODEL
from goodword.nlp.onnx_graph import read_weights
from goodword.nlp.tagging import tag_probabilities, viterbi
from goodword.nlp.word_tags import TypedSpan, spans_from_tags, tags_of, word_spans
from goodword.training.example import Example, hold_out
from goodword.training.export import load_network, named_weights
from goodword.training.loop import best_device
from goodword.training.methods.adaptation import TUNED_HEADS, AdaptationLoss
from goodword.training.methods.layers import Crf
from goodword.training.methods.lexicon import propagate
from goodword.training.methods.memory import MemoryNetwork, PlainRnn
from goodword.training.methods.rebalance import rebalance
from goodword.training.methods.rounding import rounded
from goodword.training.methods.rows import padded
from goodword.training.methods.stance import Classifier
from goodword.training.methods.svm import lexicon_of
from goodword.training.metrics import ClassResults, class_figures, match_figures


@given(st.integers(0, 1000), st.integers(1, 4))
def test_the_crf_agrees_with_trying_every_sequence(seed, length):
    random = np.random.default_rng(seed)
    emissions, transitions = random.normal(size=(length, 3)), random.normal(size=(4, 3))
    paths = np.array(list(product(range(3), repeat=length)))
    odds = np.exp(
        [(emissions[range(length), path] + transitions[[3, *path[:-1]], path]).sum() for path in paths]
    )
    shares, best = odds / odds.sum(), paths[odds.argmax()]

    assert viterbi(emissions, transitions) == best.tolist()
    assert tag_probabilities(emissions, transitions) == pytest.approx(
        np.tensordot(shares, np.eye(3)[paths], 1)
    )
    crf = Crf(3, learned=True)
    crf.transitions.data = torch.tensor(transitions).float()
    with_padding = (np.pad(emissions, ((0, 2), (0, 0))), np.pad(best, (0, 2)), np.arange(length + 2) < length)
    loss = crf(*(torch.tensor(array)[None] for array in with_padding))
    assert loss.item() == pytest.approx(-np.log(shares.max()), abs=1e-4)


@given(st.text("ab @#.é😀\n", max_size=30), st.randoms())
def test_spans_survive_being_tags(text, random):
    words, marked, place = word_spans(text), [], 0
    while (last := place + random.randint(0, 2)) < len(words):
        marked.append(
            TypedSpan(words[place][0], words[last][1], random.choice(["product", "made-by-object"]))
        )
        place = last + random.randint(1, 2)
    assert spans_from_tags(words, tags_of(words, marked)) == marked


@pytest.mark.parametrize("kind", ["full", "bilstm", "textcnn", "memory", "rnn"])
def test_padding_changes_no_prediction(kind):
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    if kind in ("memory", "rnn"):
        network = (MemoryNetwork if kind == "memory" else PlainRnn)(torch.randn(9, 100), 3)
        rows = [(random.integers(1, 9, n), random.random(n, np.float32), np.arange(1, n)) for n in (2, 7)]
    else:
        network = Classifier(8, kind != "textcnn", kind != "bilstm")
        rows = [(random.random((n, 8), np.float32), np.ones(n, np.float32)) for n in (2, 7)]
    network.to(best_device()).eval()
    assert torch.allclose(network(*padded(rows))[0], network(*padded(rows[:1]))[0], atol=1e-4)


def test_the_shipped_weights_load_into_the_network_that_exports_them():
    stored, loaded = read_weights(SHIPPED_MODEL / "model.onnx"), named_weights(load_network(SHIPPED_MODEL))
    assert all(np.array_equal(value, stored[name]) for name, value in loaded.items())


@pytest.mark.parametrize(("posts", "neutral_is_kept"), [(10, False), (200, True)])
def test_a_file_of_stars_leaves_neutral_as_it_was_and_a_few_corrections_do_not(posts, neutral_is_kept):
    loss, sentiment = AdaptationLoss(["negative", "positive"] * (posts // 2)), HEADS["sentiment"].columns
    positive = np.zeros((1, len(TUNED_HEADS)), np.int64)
    positive[0, TUNED_HEADS.index("sentiment")] = 3
    tokens, labels, before = padded([(np.array([[101, 0, 0]]), positive, np.zeros((1, OUTPUT_WIDTH), "f"))])
    now = before.clone().requires_grad_()
    loss(tokens, labels, now, before).backward()
    negative, neutral, positive = (-now.grad[0, 0, sentiment]).tolist()
    assert negative < 0 < positive
    assert (neutral == pytest.approx(0, abs=1e-6)) == neutral_is_kept


def test_rounding_keeps_a_change_of_less_than_half_a_step():
    torch.manual_seed(0)
    inputs = torch.randn(500, 8) @ torch.randn(8, 100) + 0.05 * torch.randn(500, 100)
    shipped = torch.randint(-40, 41, (20, 100)).float().index_fill(1, torch.tensor([7]), 63)
    change = 0.3 * torch.randn(20, 100).sign().index_fill(1, torch.tensor([7]), 0)
    assert torch.equal((shipped + change).round(), shipped)

    levels = rounded(shipped + change, inputs.T @ inputs)
    assert torch.allclose(levels, levels.round(), atol=1e-4)
    assert torch.allclose(levels.abs().amax(1), torch.tensor(63.0))
    assert (inputs @ (levels - shipped - change).T).norm() < 0.5 * (inputs @ change.T).norm()


def test_cognitive_labels_follow_the_chains_within_a_phrase_and_the_distance():
    def labels(text):
        return set(cognitive_labels(text, lexicon_of([text.replace(",", "").split()])))

    assert labels("the seat is huge") & labels("huge seats") == labels("huge") | {"big seat"}
    assert "big seat" not in labels("huge, seat")
    assert "big seat" in labels("seat cabin huge")
    assert "big seat" not in labels("seat cabin lounge huge")
    assert "big not seat" in labels("the seat is not huge")


def test_polarity_spreads_from_the_seeds_along_the_graph():
    similarities = np.eye(6) + 0.9 * sum(np.eye(6, k=side) for side in (1, -1))
    scores = propagate(similarities, np.array([1.0, 0, 0, 0, 0, -1]))
    assert scores.tolist() == sorted(scores, reverse=True)
    assert scores[0] == 1 > scores[2] > 0.5 > scores[3] > scores[5] == 0


def test_rebalancing_inverts_the_majority_and_imitates_the_minority():
    random, examples = Random(0), []
    words = {"positive": ["good", "nice", "lovely"], "negative": ["bad", "awful", "poor"], "neutral": ["red"]}
    for label, count in (("negative", 100), ("positive", 20), ("neutral", 5)):
        for number in range(count):
            text = f"a {random.choice(words[label])} day {number} with Good Air"
            examples.append(
                Example.from_request(Request(text, {"Good Air": [(len(text) - 8, len(text))]}), label)
            )
    balanced = rebalance(examples, seed=0)
    counts = Counter(example.label for example in balanced)
    assert counts["negative"] == counts["positive"] < 100
    assert counts["neutral"] == 5
    for request, label in ((example.request, example.label) for example in balanced):
        assert request.text.split()[1] in words[label]
        assert request.text[slice(*request.spans[0])] == "Good Air"
    assert rebalance(examples, seed=0) == balanced


def test_copies_of_a_text_are_held_out_together_and_stay_so_as_the_file_grows():
    examples = [
        Example.from_request(Request(form % n), "neutral")
        for n in range(400)
        for form in ("post %d", "POST %d! @pat")
    ]
    training, held = hold_out(examples[:400], 0.1, seed=0)
    assert (len(training), len(held)) == (360, 40)
    assert all(
        examples.index(first) + 1 == examples.index(second)
        for first, second in zip(held[::2], held[1::2], strict=True)
    )
    assert sum(example in hold_out(examples, 0.1, seed=0)[1] for example in held[::4]) >= 7


def test_the_figures_of_a_case_worked_by_hand():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.5, 0.25, 0.25], [0.2, 0.7, 0.1], [0.25, 0.25, 0.5]])
    figures = class_figures(
        ClassResults("abc", np.array([0, 0, 0, 2]), probabilities.argmax(1), probabilities)
    )
    assert figures["classes"]["a"] == {
        "precision": 1,
        "recall": 0.6667,
        "f1": 0.8,
        "support": 3,
        "roc_auc": 0.6667,
    }
    assert "b" not in figures["classes"]
    assert (figures["accuracy"], figures["macro"]["f1"], figures["weighted"]["f1"]) == (0.75, 0.9, 0.85)
    assert figures["kappa"] == pytest.approx((3 / 4 - 7 / 16) / (1 - 7 / 16), abs=1e-4)
    assert figures["mcc"] == pytest.approx(5 / 60**0.5, abs=1e-4)
    assert figures["log_loss"] == pytest.approx(-np.log(0.8 * 0.5 * 0.2 * 0.5) / 4, abs=1e-4)
    assert figures["confusion"]["rows"] == [[2, 1, 0], [0, 0, 0], [0, 0, 1]]


def test_one_class_has_no_roc_auc():
    figures = class_figures(
        ClassResults("ab", np.array([0, 0]), np.array([0, 0]), np.array([[0.9, 0.1]] * 2))
    )
    assert (figures["accuracy"], figures["roc_auc"]) == (1, None)


def test_an_entity_counts_only_if_it_is_whole():
    figures = match_figures(
        [(0, 4, "person"), (5, 9, "person")], [(0, 4, "person"), (5, 8, "person"), (9, 12, "other")]
    )
    assert figures["classes"] == {"person": {"precision": 0.5, "recall": 0.5, "f1": 0.5, "support": 2}}
    assert figures["micro"] == {"precision": 0.3333, "recall": 0.5, "f1": 0.4}
    assert match_figures([], [])["micro"]["f1"] == 0
