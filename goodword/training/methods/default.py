"""`default`: the shipped model, fine-tuned on the user's labels while it keeps its other predictions."""

import math
from random import Random

from torch import Tensor

from goodword.nlp.local import LocalModel
from goodword.nlp.model import Request
from goodword.nlp.model_files import SHIPPED_MODEL, read_tokenizer
from goodword.nlp.tokens import PostTokeniser
from goodword.training.export import export, load_network
from goodword.training.methods.adaptation import (
    TUNED_HEADS,
    AdaptationLoss,
    EncodedExample,
    encode_example,
    replay_samples,
)
from goodword.training.methods.job import Job
from goodword.training.methods.rounding import round_to_int8
from goodword.training.methods.rows import Hyperparameters, fit_rows, in_order_of_length, outputs_of, padded
from goodword.training.network import parameter_groups

_DEFAULTS = Hyperparameters(epochs=2, learning_rate=1.5e-4, batch_rows=32)
# A few dozen corrections need more epochs than thousands of labels do.
_MIN_LABELS_SEEN, _MAX_EPOCHS = 500, 6
_REPLAYS_A_LABEL, _MIN_REPLAYS_AN_EPOCH = 0.4, 100
_PLAIN_SHARE = 0.25
_ROWS_ROUNDED_FOR = 256


def _epochs_of_examples(job: Job, epochs: int) -> list[list[EncodedExample]]:
    tokenise, random = PostTokeniser(read_tokenizer(SHIPPED_MODEL)), Random(job.recipe.seed)
    requests = [Request("" if each.names else each.text) for each in job.examples]
    predictions = LocalModel().predict(requests)
    forms = [encode_example(*both, tokenise) for both in zip(job.examples, predictions, strict=True)]
    if job.any_language:
        for encoded in (encoded for both in forms for encoded in both):
            encoded.labels[0, TUNED_HEADS.index("language")] = 1
    groups, weights = zip(*replay_samples(tokenise, not job.any_language), strict=True)
    replay_count = max(round(_REPLAYS_A_LABEL * len(forms)), _MIN_REPLAYS_AN_EPOCH)
    return [
        [both[random.random() < _PLAIN_SHARE] for both in forms]
        + [random.choice(group) for group in random.choices(groups, weights, k=replay_count)]
        for _ in range(epochs)
    ]


def fit(job: Job) -> None:
    enough = min(max(math.ceil(_MIN_LABELS_SEEN / len(job.examples)), _DEFAULTS.epochs), _MAX_EPOCHS)
    defaults = _DEFAULTS._replace(epochs=job.recipe.epochs or enough)
    network, epochs = load_network(SHIPPED_MODEL), _epochs_of_examples(job, defaults.epochs)
    distinct = list({id(encoded): encoded for samples in epochs for encoded in samples}.values())
    # Each with the network's logits, as it is before it learns anything.
    row_of = {id(distinct[n]): (*distinct[n], logits) for n, logits in outputs_of(network, distinct)}
    adapting = AdaptationLoss([example.label for example in job.examples])

    def loss(tokens: Tensor, labels: Tensor, before: Tensor) -> Tensor:
        return adapting(tokens, labels, network(tokens), before.float())

    # A third of the weights, of which a small file would touch few.
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    fit_rows(
        job,
        network,
        lambda epoch: [row_of[id(each)] for each in epochs[epoch]],
        loss,
        defaults,
        parameter_groups(network),
    )
    sample = Random(job.recipe.seed).sample(epochs[0], min(len(epochs[0]), _ROWS_ROUNDED_FOR))
    batches = in_order_of_length(sample, defaults.batch_rows)
    round_to_int8(network, (padded([sample[place][:1] for place in places])[0] for places in batches))
    export(network, read_tokenizer(SHIPPED_MODEL), job.folder)
