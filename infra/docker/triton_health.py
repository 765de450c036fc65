"""The Triton image's health check. It infers, because Triton can report ready with a dead model."""

import json
import sys
from http import HTTPStatus
from http.client import HTTPConnection

EMPTY_POST = {"name": "request", "datatype": "BYTES", "shape": [1, 1], "data": ['{"text": ""}']}

if __name__ == "__main__":
    connection = HTTPConnection("127.0.0.1", int(sys.argv[1]))
    connection.request("POST", "/v2/models/goodword/infer", json.dumps({"inputs": [EMPTY_POST]}))
    response = connection.getresponse()
    if response.status != HTTPStatus.OK:
        sys.exit(response.read().decode())
