"""`default`: the shipped model, adapted to the user's labels while it is held to its other answers."""

import math
from random import Random

from torch import Tensor

from goodword.nlp.local import LocalModel
from goodword.nlp.model import Request
from goodword.nlp.model_files import SHIPPED_MODEL, read_tokenizer
from goodword.nlp.tokens import PostTokeniser
from goodword.training.export import export, load_network
from goodword.training.methods.adaptation import TAUGHT, AdaptingLoss, Lesson, lessons_of, rehearsals
from goodword.training.methods.job import Job
from goodword.training.methods.rounding import round_to_int8
from goodword.training.methods.rows import Plan, fit_rows, in_order_of_length, outputs_of, padded
from goodword.training.network import parameter_groups

_PLAN = Plan(epochs=2, learning_rate=1.5e-4, batch_rows=32)
# A few dozen corrections need more epochs than thousands of labels do.
_MIN_LABELS_SEEN, _MAX_EPOCHS = 500, 6
_REHEARSALS_A_LABEL, _MIN_REHEARSALS_AN_EPOCH = 0.4, 100
_PLAIN_SHARE = 0.25
_ROWS_ROUNDED_FOR = 256


def _epochs_of_lessons(job: Job, epochs: int) -> list[list[Lesson]]:
    tokenise, random = PostTokeniser(read_tokenizer(SHIPPED_MODEL)), Random(job.recipe.seed)
    requests = [Request("" if each.names else each.text) for each in job.examples]
    readings = LocalModel().read(requests)
    forms = [lessons_of(*both, tokenise) for both in zip(job.examples, readings, strict=True)]
    if job.any_language:
        for lesson in (lesson for both in forms for lesson in both):
            lesson.labels[0, TAUGHT.index("language")] = 1
    groups, weights = zip(*rehearsals(tokenise, not job.any_language), strict=True)
    rehearsed = max(round(_REHEARSALS_A_LABEL * len(forms)), _MIN_REHEARSALS_AN_EPOCH)
    return [
        [both[random.random() < _PLAIN_SHARE] for both in forms]
        + [random.choice(group) for group in random.choices(groups, weights, k=rehearsed)]
        for _ in range(epochs)
    ]


def fit(job: Job) -> None:
    enough = min(max(math.ceil(_MIN_LABELS_SEEN / len(job.examples)), _PLAN.epochs), _MAX_EPOCHS)
    plan = _PLAN._replace(epochs=job.recipe.epochs or enough)
    network, epochs = load_network(SHIPPED_MODEL), _epochs_of_lessons(job, plan.epochs)
    distinct = list({id(lesson): lesson for lessons in epochs for lesson in lessons}.values())
    # Each with the network's logits, as it is before it learns anything.
    row_of = {id(distinct[n]): (*distinct[n], logits) for n, logits in outputs_of(network, distinct)}
    adapting = AdaptingLoss([example.label for example in job.examples])

    def loss(tokens: Tensor, labels: Tensor, before: Tensor) -> Tensor:
        return adapting(tokens, labels, network(tokens), before.float())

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
