"""The recipe of the shipped model, which needs a GPU. Run it again with the same options to resume."""

import argparse
import logging
from pathlib import Path

from goodword.training.recipe import LAYERS, make_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m goodword.training", description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder of public data sets")
    parser.add_argument("--out", type=Path, required=True, help="the model folder to write")
    parser.add_argument("--checkpoints", type=Path, default=Path("build"), help="the folder to resume from")
    parser.add_argument("--layers", type=int, default=LAYERS)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goodword").setLevel(logging.INFO)
    make_model(args.datasets, args.out, args.checkpoints, args.layers, args.seed)


if __name__ == "__main__":
    main()
