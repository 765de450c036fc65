"""TLS, passwords and rights, on a real Elasticsearch with its security on.

This build lacks an analyser that its security index needs, so it can't issue an API key.
"""

import json
import logging
import re
import ssl
import subprocess
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from hashlib import pbkdf2_hmac
from pathlib import Path

import pytest
from elasticsearch import ApiError, TransportError
from elasticsearch import Elasticsearch as Client
from msgspec.structs import replace

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.domain.commands import Forget
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.mentions import Mention
from goodword.pipeline.commands import apply
from goodword.store.elastic import ElasticStore
from goodword.store.elastic.connection import API_KEY, PASSWORD, USER
from infra.services import Elasticsearch
from tests.formats.samples import assert_whole, load_indices
from tests.store.samples import START_MS, mention

PAGE = (Path(__file__).parents[2] / "docs/elasticsearch.md").read_text(encoding="utf-8")
SECRET = "only-for-this-test"


class SecuredElasticsearch(Elasticsearch):
    @property
    def address(self) -> str:
        return super().address.replace("http:", "https:")

    @property
    def ca_file(self) -> str:
        return str(self.directory / "node/config/node.pem")

    def _configure(self, node: Path) -> None:
        super()._configure(node)
        config = node / "config"
        make_certificate = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test "
            "-addext subjectAltName=IP:127.0.0.1 -keyout node.key -out node.pem"
        )
        subprocess.run(make_certificate.split(), cwd=config, check=True, capture_output=True)
        salt = bytes(32)
        hashed = b"$".join(map(b64encode, (salt, pbkdf2_hmac("sha512", SECRET.encode(), salt, 1000, 32))))
        (config / "users").write_text(f"kim:{{PBKDF2}}1000${hashed.decode()}")
        (config / "users_roles").write_text("goodword:kim\nhealth:kim")
        (key_request,) = re.findall(r"POST _security/api_key\n([^`]+)", PAGE)
        roles = json.loads(key_request)["role_descriptors"] | {
            "health": {"cluster": ["cluster:monitor/health"]}
        }
        (config / "roles.yml").write_text(
            "".join(f"{name}: {json.dumps(role)}\n" for name, role in roles.items())
        )
        settings = json.loads((config / "elasticsearch.yml").read_text()) | {
            "xpack.security.enabled": True,
            "xpack.security.autoconfiguration.enabled": False,
            "xpack.security.http.ssl.enabled": True,
            "xpack.security.http.ssl.key": "node.key",
            "xpack.security.http.ssl.certificate": "node.pem",
        }
        (config / "elasticsearch.yml").write_text(json.dumps(settings))

    def _is_ready(self) -> bool:
        trust = ssl.create_default_context(cafile=self.ca_file)
        client = Client(self.address, ssl_context=trust, basic_auth=("kim", SECRET), max_retries=0)
        with client, suppress(ApiError, TransportError):
            return not client.cluster.health(wait_for_status="yellow", timeout="1s")["timed_out"]
        return False


@pytest.fixture(scope="module")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SecuredElasticsearch]:
    with SecuredElasticsearch(tmp_path_factory.mktemp("services")) as server:
        yield server


@pytest.fixture
def settings(secured: SecuredElasticsearch) -> Settings:
    return Settings(url=secured.address, ca_file=secured.ca_file)


def refusal(settings: Settings) -> str:
    with pytest.raises(GoodwordError) as raised:
        ElasticStore(settings)
    assert not isinstance(raised.value, UnavailableError)
    return str(raised.value)


def test_the_documented_rights_are_enough_and_the_password_is_never_logged(
    settings: Settings, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    monkeypatch.setenv(USER, "kim")
    monkeypatch.setenv(PASSWORD, SECRET)
    with caplog.at_level(logging.DEBUG), ElasticStore(settings) as store:
        store.write([mention(1), mention(2, author="Sam")])
        assert len(apply(store, Forget("pat"))) == 1
        assert store.get(Mention, [mention(2).key])
        store.expire(Mention, START_MS + 1)
        assert store.brands() == []
    assert "_bulk" in caplog.text
    assert SECRET not in caplog.text
    assert b64encode(f"kim:{SECRET}".encode()).decode() not in caplog.text
    assert "403 security_exception" in refusal(replace(settings, prefix="other"))


def test_the_documented_rights_are_enough_to_upgrade(
    settings: Settings, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv(USER, "kim")
    monkeypatch.setenv(PASSWORD, SECRET)
    monkeypatch.setattr("goodword.store.elastic.migration.LAPSE_S", 0)
    with Client(
        settings.url, ca_certs=settings.ca_file, basic_auth=("kim", SECRET), request_timeout=60
    ) as client:
        old = load_indices(client, "goodword-old")
    with ElasticStore(replace(settings, prefix="goodword-old")) as store:
        assert_whole(old, store)


def test_missing_and_wrong_credentials(settings: Settings, monkeypatch: pytest.MonkeyPatch) -> None:
    assert "wants valid credentials" in refusal(settings)
    monkeypatch.setenv(USER, "kim")
    assert "set both" in refusal(settings)
    monkeypatch.setenv(PASSWORD, "mistyped")
    assert "wants valid credentials" in refusal(settings)
    monkeypatch.setenv(API_KEY, b64encode(b"never:issued").decode())
    assert "wants valid credentials" in refusal(settings)


def test_an_unknown_certificate_is_refused(settings: Settings) -> None:
    assert "can't verify the certificate" in refusal(replace(settings, ca_file=None))


def test_mistakes_in_the_settings_are_named_without_the_secret(
    secured: SecuredElasticsearch, settings: Settings, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    url = secured.address
    assert "can't read certificates" in refusal(replace(settings, ca_file=str(tmp_path / "absent.pem")))
    assert "must start with https" in refusal(replace(settings, url=url.replace("https", "http")))
    assert "should look like" in refusal(Settings(url=url.removeprefix("https://")))
    assert "hush" not in refusal(replace(settings, url=url.replace("//", "//admin:hush@")))
    monkeypatch.setenv(API_KEY, "hush\nhush")
    assert "hush" not in refusal(settings)
