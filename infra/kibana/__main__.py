"""Wait for Kibana, then import Goodword's data views, saved searches and dashboard."""

import argparse
import sys

from goodword.config import load_config
from goodword.domain.errors import GoodwordError
from goodword.store.elastic.indices import index_prefix
from infra.kibana.importer import import_objects


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m infra.kibana", description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:5601; add /s/NAME for a space")
    parser.add_argument("--wait", type=float, default=300, metavar="SECONDS", help="default: %(default)s")
    arguments = parser.parse_args()
    try:
        count = import_objects(arguments.url, index_prefix(load_config().elasticsearch), arguments.wait)
    except (GoodwordError, OSError) as error:
        sys.exit(str(error))
    print(f"Imported {count} objects. The dashboard is named Goodword.", file=sys.stderr)


if __name__ == "__main__":
    main()
