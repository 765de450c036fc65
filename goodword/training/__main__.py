"""The recipe of the shipped model. Run it again with the same options to resume."""

import argparse
import logging
from pathlib import Path

import torch

from goodword.analysis.tokens import PostTokeniser
from goodword.training.calibration import calibrate
from goodword.training.categories import refit_categories
from goodword.training.export import export
from goodword.training.joint import train
from goodword.training.loop import Schedule
from goodword.training.mixture import load_mixture
from goodword.training.network import from_pretrained

ENCODER = "intfloat/e5-small-v2"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m goodword.training", description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder of public data sets")
    parser.add_argument("--out", type=Path, required=True, help="the model folder to write")
    parser.add_argument("--checkpoint", type=Path, default=Path("build/checkpoint.pt"))
    parser.add_argument("--epochs", type=int, default=Schedule.epochs)
    parser.add_argument("--seed", type=int, default=Schedule.seed)
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goodword").setLevel(logging.INFO)

    torch.manual_seed(args.seed)
    network, tokenizer = from_pretrained(ENCODER)
    args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    schedule = Schedule(epochs=args.epochs, seed=args.seed)
    tokenise, datasets = PostTokeniser(tokenizer), load_mixture(args.datasets)
    train(network, tokenise, datasets, schedule, args.checkpoint)
    refit_categories(network, tokenise, datasets)
    calibrate(network, tokenise, datasets)
    export(network, tokenizer, args.out)


if __name__ == "__main__":
    main()
