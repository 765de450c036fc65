"""`default`: the shipped model, adapted to the user's labels while it is held to its other answers."""

import math
from collections import Counter
from random import Random

import torch
from torch import Tensor, nn

from goodword.analysis.heads import HEADS, LINK_KEY, LINK_QUERY, SENTIMENTS
from goodword.analysis.local import LocalModel
from goodword.analysis.model import Request
from goodword.analysis.model_files import SHIPPED_MODEL, read_tokenizer
from goodword.analysis.tokens import BRAND_ID, PostTokeniser
from goodword.methods.fitting.job import Job
from goodword.methods.fitting.lessons import TAUGHT, Lesson, lessons_of, rehearsals
from goodword.methods.fitting.rounding import round_to_int8
from goodword.methods.fitting.rows import Plan, fit_rows, in_order_of_length, outputs_of, padded
from goodword.methods.fitting.shipped import load_network
from goodword.training.export import export
from goodword.training.joint import parameter_groups
from goodword.training.loop import best_device

_PLAN = Plan(epochs=2, learning_rate=1.5e-4, batch_rows=32)
# A few dozen corrections need more epochs than thousands of labels do.
_LEAST_LABELS_SEEN, _MOST_EPOCHS = 500, 6
_REHEARSALS_A_LABEL, _LEAST_REHEARSALS_AN_EPOCH = 0.4, 100
_PLAIN_SHARE = 0.25
# How much of the file's mix of labels the model is kept from learning, which helps the rare ones.
_PRIOR_REMOVED = 0.2
# The weights of agreeing with the shipped model: on a whole text, on each token, and on sentiment.
_TEXT_WEIGHT, _TOKEN_WEIGHT, _SENTIMENT_WEIGHT = 0.5, 0.1, 0.1
_ROWS_ROUNDED_FOR = 256


def _weights_of_agreement(tokens: Tensor, labels: Tensor, before: Tensor) -> dict[str, Tensor]:
    """For each head and token. It is 0 wherever the head is not read, or the user's labels rule."""
    is_pair = tokens[..., 2].any(1, keepdim=True)
    in_post = (tokens[..., 0] != 0) & ~is_pair
    first = torch.arange(tokens.shape[1], device=tokens.device) == 0
    taught = dict(zip(TAUGHT, labels.any(1, keepdim=True).unbind(-1), strict=True))
    is_rehearsal, is_brand = ~labels.any(1, keepdim=True).any(-1), tokens[..., 0] == BRAND_ID
    aspect, opinion = (before[..., HEADS[name].columns].softmax(-1)[..., 1] for name in ("aspect", "opinion"))
    judged = in_post * (aspect + opinion + is_brand).clamp(max=1) * _TOKEN_WEIGHT
    return {
        **dict.fromkeys(("emotion", "complaint", "recommends"), (first & in_post) * _TEXT_WEIGHT),
        **dict.fromkeys(("entity", "aspect", "opinion"), in_post * _TOKEN_WEIGHT),
        "language": (first & in_post & ~taught["language"]) * _TEXT_WEIGHT,
        "stance": (first & is_pair) * _TEXT_WEIGHT,
        "sentiment": (first & in_post & ~taught["sentiment"]) * _SENTIMENT_WEIGHT,
        "toward_brand": (is_brand & in_post & is_rehearsal) * _SENTIMENT_WEIGHT,
        "polarity": judged * ~taught["polarity"],
        "category": judged,
        "links": in_post * opinion * _TOKEN_WEIGHT,
    }


def _disagreement(tokens: Tensor, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
    weights = _weights_of_agreement(tokens, labels, before)
    links_now, links_before = (each[..., LINK_QUERY] @ each[..., LINK_KEY].mT for each in (now, before))
    of_links = nn.functional.binary_cross_entropy_with_logits(
        links_now, links_before.sigmoid(), reduction="none"
    )
    total = ((of_links * (tokens[:, None, :, 0] != 0)).sum(-1) * weights["links"]).sum()
    for name, head in HEADS.items():
        surprise = -(before[..., head.columns].softmax(-1) * now[..., head.columns].log_softmax(-1)).sum(-1)
        total = total + (surprise * weights[name]).sum()
    return total


def _mistakes(labels: Tensor, now: Tensor, log_prior: Tensor) -> Tensor:
    total = now.new_zeros(())
    for name, own in zip(TAUGHT, labels.unbind(-1), strict=True):
        logits = now[..., HEADS[name].columns] + (0 if name == "language" else log_prior)
        each = nn.functional.cross_entropy(logits.mT, own - 1, ignore_index=-1, reduction="none")
        total = total + (each.sum(1) / own.count_nonzero(1).clamp(min=1)).sum()
    return total


def _log_prior(job: Job) -> Tensor:
    counts = Counter(example.label for example in job.examples)
    # Smoothed, so that a file with one label still teaches it.
    shares = torch.tensor([counts[label] / counts.total() + 0.02 for label in SENTIMENTS])
    return (_PRIOR_REMOVED * shares.log()).to(best_device())


def _epochs_of_lessons(job: Job, epochs: int) -> list[list[Lesson]]:
    tokenise, random = PostTokeniser.load(SHIPPED_MODEL), Random(job.recipe.seed)
    requests = [Request("" if each.request.brands else each.request.text) for each in job.examples]
    readings = LocalModel().read(requests)
    forms = [lessons_of(*both, tokenise) for both in zip(job.examples, readings, strict=True)]
    if job.any_language:
        for lesson in (lesson for both in forms for lesson in both):
            lesson.labels[0, TAUGHT.index("language")] = 1
    groups, weights = zip(*rehearsals(tokenise, not job.any_language), strict=True)
    rehearsed = max(round(_REHEARSALS_A_LABEL * len(forms)), _LEAST_REHEARSALS_AN_EPOCH)
    return [
        [both[random.random() < _PLAIN_SHARE] for both in forms]
        + [random.choice(group) for group in random.choices(groups, weights, k=rehearsed)]
        for _ in range(epochs)
    ]


def fit(job: Job) -> None:
    enough = min(max(math.ceil(_LEAST_LABELS_SEEN / len(job.examples)), _PLAN.epochs), _MOST_EPOCHS)
    plan = _PLAN._replace(epochs=job.recipe.epochs or enough)
    network, epochs = load_network(SHIPPED_MODEL), _epochs_of_lessons(job, plan.epochs)
    distinct = list({id(lesson): lesson for lessons in epochs for lesson in lessons}.values())
    # Each with the network's logits, as it is before it learns anything.
    row_of = {id(distinct[n]): (*distinct[n], logits) for n, logits in outputs_of(network, distinct)}
    log_prior = _log_prior(job)

    def loss(tokens: Tensor, labels: Tensor, before: Tensor) -> Tensor:
        now = network(tokens)
        with torch.autocast(now.device.type, enabled=False):
            total = _mistakes(labels, now, log_prior) + _disagreement(tokens, labels, now, before.float())
        return total / len(tokens)

    # A third of the weights, of which a small file would touch few.
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    fit_rows(
        job,
        network,
        lambda epoch: [row_of[id(each)] for each in epochs[epoch]],
        loss,
        plan,
        parameter_groups(network),
    )
    sample = Random(job.recipe.seed).sample(epochs[0], min(len(epochs[0]), _ROWS_ROUNDED_FOR))
    batches = in_order_of_length(sample, plan.batch_rows)
    round_to_int8(network, (padded([sample[place][:1] for place in places])[0] for places in batches))
    export(network, read_tokenizer(SHIPPED_MODEL), job.folder)
