"""The accuracy and the speed of one run, each written to a file of its own."""

import argparse
import json
import logging
import time
import traceback
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.methods.adapting import adapt
from benchmarks.methods.runs import Run, trained
from benchmarks.methods.sets import SETS
from goodword.nlp.local import LocalModel
from goodword.nlp.methods.model import MethodModel
from goodword.training.evaluation import evaluate

# Speed does not depend on how well a model is trained.
_ROWS_FOR_SPEED, _POSTS_TIMED, _ROUNDS = 200, 200, 2


def measure_accuracy(args: argparse.Namespace, run: Run) -> None:
    """Train and test a run, unless it has its result. A failure does not stop the other runs."""
    logging.basicConfig(format=f"{run.name}: %(message)s", force=True)
    logging.getLogger("goodword").setLevel(logging.INFO)
    result, started = args.results / f"{run.name}.accuracy.json", time.monotonic()
    if result.exists():
        return
    try:
        with TemporaryDirectory() as folder:
            if run.name == "sentiment.default":
                figures = adapt(Path(folder))
            else:
                model = trained(run, Path(folder), args.encoder, args.rows, args.epochs)
                took = {"training_s": round(time.monotonic() - started)}
                figures = evaluate(model, SETS[run.task]().test[: args.rows]).figures | took
        result.write_text(json.dumps(figures))
        print(f"{run.name}: accuracy {figures['accuracy']}, in {figures['training_s']} s", flush=True)
    except Exception:
        print(f"{run.name} failed: {traceback.format_exc()}", flush=True)


def measure_speed(args: argparse.Namespace, run: Run) -> None:
    """Measure posts a second on one core: as served, and for the method without the shipped model."""
    # The default method makes a model of the shipped one's shape.
    if run.recipe and (run.recipe.rebalance or run.recipe.method == "default"):
        return
    model = trained(run, args.models / run.name, args.encoder, _ROWS_FOR_SPEED, epochs=1)
    requests = [example.request for example in SETS[run.task]().test[:_POSTS_TIMED]]
    ways = {"served": partial(model.predict, requests)}
    if isinstance(model, MethodModel):
        predictions = LocalModel().predict(requests)
        ways["alone"] = partial(lambda: list(map(model.override, requests, predictions)))
    rates = dict.fromkeys(ways, 0)
    for name, way in [*ways.items()] * _ROUNDS:
        started = time.process_time()
        way()
        rates[name] = max(rates[name], round(len(requests) / (time.process_time() - started)))
    (args.results / f"{run.name}.speed.json").write_text(json.dumps(rates))
    print(run.name, rates, flush=True)
