"""Writes the API's OpenAPI document to a file, from which `make lint` generates the page's types."""

import json
import sys
from pathlib import Path

from goodword.config import Config
from goodword.web.app import create_app

if __name__ == "__main__":
    # No request is served, so it needs no store.
    app = create_app(store=None, cache=None, config=Config(), hub=None, send_command=print, accept=print)
    path = Path(sys.argv[1])
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(app.openapi()))
