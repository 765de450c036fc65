"""Training a model folder on labelled posts, and comparing it with the current model."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

import msgspec
import torch

from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.nlp.local import LocalModel
from goodword.nlp.methods.model import open_folder
from goodword.nlp.methods.registry import METHODS, TASK_DATA
from goodword.nlp.model import Model, Request
from goodword.nlp.model_files import DESCRIPTION, FILES, REPORT, SHIPPED_MODEL, Description
from goodword.training.evaluation import Evaluation, evaluate
from goodword.training.example import Example, hold_out
from goodword.training.methods.adaptation import MIN_POSTS_TO_LACK_A_LABEL
from goodword.training.methods.job import Job, Recipe
from goodword.training.methods.rebalance import rebalance
from goodword.training.metrics import Figures
from goodword.training.out_folder import staging_folder

log = logging.getLogger(__name__)

_MIN_POSTS = 10
# Above this share of a sample that the shipped model leaves unscored, the file is not in English.
_MAX_UNSCORED_SHARE, _POSTS_SAMPLED = 0.25, 100
# With fewer posts held out, chance decides a comparison.
_MIN_TO_COMPARE = 100


def with_defaults(recipe: Recipe, examples: Sequence[Example]) -> Recipe:
    """Fill in a recipe's variant and encoder. Raises GoodwordError if its options or data don't fit."""
    name, method = recipe.method, METHODS[recipe.method]
    if task := next((example.task for example in examples if example.task not in method.tasks), None):
        fitting = " or ".join(other for other, each in METHODS.items() if task in each.tasks)
        raise GoodwordError(
            f"the file holds {TASK_DATA[task]}, which {name} can't learn: use --method {fitting}"
        )
    variant = recipe.variant or name
    if variant not in (name, *method.variants):
        raise GoodwordError(f"{name} has no variant {variant}: it has {', '.join(method.variants) or 'none'}")
    has_encoder = variant.startswith(("bert", "xlnet"))
    if recipe.encoder and not has_encoder:
        raise GoodwordError(f"{variant} takes no --encoder")
    if recipe.rebalance and "sentiment" not in method.tasks:
        raise GoodwordError("--rebalance is for sentiment labels")
    if name == "cl-c-svm" and (recipe.epochs or recipe.learning_rate):
        raise GoodwordError("an SVM takes no --epochs and no --learning-rate")
    if len(examples) < _MIN_POSTS:
        raise GoodwordError(
            f"training needs at least {_MIN_POSTS} labelled posts, and a few hundred do better"
        )
    return replace(
        recipe, variant=variant, encoder=recipe.encoder or (method.encoder if has_encoder else None)
    )


def _check_labels(recipe: Recipe, examples: Sequence[Example]) -> None:
    labels = {example.label for example in examples}
    is_default = recipe.method == "default"
    if labels == {""} or (is_default and len(examples) < MIN_POSTS_TO_LACK_A_LABEL):
        return
    if len(labels) == 1:
        raise GoodwordError(
            f"every post to train on is {labels.pop()}: {recipe.method} needs two labels or more"
        )
    if "neutral" not in labels and not is_default:
        log.warning("No post is labelled neutral, so this model will call no post neutral")


def _in_other_language(examples: Sequence[Example]) -> bool:
    sample = examples[:: max(len(examples) // _POSTS_SAMPLED, 1)]
    predictions = LocalModel().predict([Request(example.text) for example in sample])
    return sum(not prediction.sentiment for prediction in predictions) > _MAX_UNSCORED_SHARE * len(sample)


def fit(recipe: Recipe, examples: list[Example], folder: Path) -> None:
    """Write the model's files into `folder`, resuming from any checkpoint. `recipe` has its defaults."""
    _check_labels(recipe, examples)
    any_language = _in_other_language(examples)
    if recipe.rebalance:
        examples = rebalance(examples, recipe.seed)
    method = import_module(f"{__package__}.methods.{METHODS[recipe.method].module}")
    torch.manual_seed(recipe.seed)
    method.fit(Job(recipe, examples, folder, any_language))
    # The default method writes a folder like the shipped one.
    if recipe.method != "default":
        own = [
            folder / name for name in FILES if name not in (DESCRIPTION, REPORT) and (folder / name).exists()
        ]
        key = digest(*(hashlib.sha256(path.read_bytes()).hexdigest() for path in own))[:12]
        description = Description(f"{recipe.variant}-{key}", recipe.method, str(recipe.variant), any_language)
        (folder / DESCRIPTION).write_bytes(msgspec.json.encode(description) + b"\n")


def _compare(new: Evaluation, current: Evaluation) -> str | None:
    if not current.figures["accuracy"]:
        log.warning(
            "The current model gets every post held out wrong, so they can't show which model is better. "
            "Compare the two on ordinary labelled posts, with goodword evaluate"
        )
        return None
    (name, after), (_, before), posts = new.headline, current.headline, new.figures["posts"]
    verdict = "worse" if after < before else "better" if after > before else "the same"
    sentence = {
        "worse": "The new model is WORSE than the current one: keep the current one.",
        "better": "The new model is better than the current one.",
        "the same": "The new model does as well as the current one.",
    }[verdict]
    doubt = " So few posts leave much to chance." if posts < _MIN_TO_COMPARE else ""
    log.log(
        logging.WARNING if verdict == "worse" else logging.INFO,
        "%s",
        f"On the {posts:,} posts held out, {name} goes from {100 * before:.1f} to {100 * after:.1f}. "
        f"{sentence}{doubt}",
    )
    return verdict


def train(recipe: Recipe, examples: list[Example], out: Path, current: Model) -> Figures:
    """Train, compare and return the report, which is also saved. `out` changes only once all else is done."""
    recipe = with_defaults(recipe, examples)
    training, held = hold_out(examples, recipe.held_out, recipe.seed)
    job_name = digest(recipe, training, (SHIPPED_MODEL / DESCRIPTION).read_text())
    # Outside the staging folder, which a failure of the current model would clear of its checkpoint.
    before = evaluate(current, held) if held else None
    with staging_folder(out, job_name) as folder:
        log.info("%s", f"Training {recipe.variant} on {len(training):,} posts, with {len(held):,} held out")
        fit(recipe, training, folder)
        report = {
            **asdict(recipe),
            "trained_on": len(training),
            "verdict": None,
            "new": None,
            "current": None,
        }
        if before:
            after = evaluate(open_folder(folder), held)
            report |= {"verdict": _compare(after, before), "new": after.figures, "current": before.figures}
            if report["verdict"] != "better" and any(example.is_correction for example in examples):
                log.info(
                    "Uncorrected posts count as right, which favours the model that read them. "
                    "To be sure, compare the two on labelled posts, with goodword evaluate"
                )
        (folder / REPORT).write_bytes(msgspec.json.format(msgspec.json.encode(report)) + b"\n")
    return report
