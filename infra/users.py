"""Give Kibana and Goodword their logins to a new Elasticsearch, so that neither runs as the superuser."""

import os

from elasticsearch import ApiError, Elasticsearch, TransportError

from goodword.cli.main import run_plainly
from goodword.config import load_config
from goodword.domain.errors import GoodwordError
from goodword.store.elastic.connection import PASSWORD, USER
from goodword.store.elastic.indices import index_prefix

_PRIVILEGES = ["read", "write", "create_index", "view_index_metadata", "maintenance"]


def _from_environment(name: str) -> str:
    if not os.environ.get(name):
        raise GoodwordError(f"set {name}")
    return os.environ[name]


def create_users() -> None:
    settings = load_config().elasticsearch
    user, password, for_kibana, for_elastic = map(
        _from_environment, (USER, PASSWORD, "KIBANA_PASSWORD", "ELASTIC_PASSWORD")
    )
    indices = [{"names": [f"{index_prefix(settings)}-*"], "privileges": _PRIVILEGES}]
    try:
        with Elasticsearch(settings.url, basic_auth=("elastic", for_elastic), request_timeout=60) as client:
            client.security.change_password(username="kibana_system", password=for_kibana)
            client.security.put_role(name="goodword", cluster=["manage_index_templates"], indices=indices)
            client.security.put_user(username=user, password=password, roles=["goodword"])
    except (ApiError, TransportError) as error:
        raise GoodwordError(f"can't create the users at {settings.url}: {error}") from error


if __name__ == "__main__":
    run_plainly(create_users)
