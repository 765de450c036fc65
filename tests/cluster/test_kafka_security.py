"""Both Kafka clients, against a broker that wants TLS and a password."""

import subprocess

import pytest
from msgspec.structs import replace

from goodword.domain.errors import GoodwordError
from infra.services import Kafka
from streams.admin import Admin
from streams.connection import PASSWORD, USER
from tests.cluster.pipeline import running
from tests.support import write_posts

SECRET = "only-for-this-test"


class SecuredKafka(Kafka):
    def _settings(self):
        make_certificate = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test "
            "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
        )
        subprocess.run(make_certificate.split(), cwd=self.directory, check=True, capture_output=True)
        both = "".join((self.directory / name).read_text() for name in ("key.pem", "ca.pem"))
        (self.directory / "both.pem").write_text(both)
        settings = super()._settings()
        return settings | {
            "listeners": settings["listeners"].replace("PLAINTEXT", "SASL_SSL"),
            "advertised.listeners": f"SASL_SSL://{self.address}",
            "listener.security.protocol.map": "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "SASL_SSL",
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                "org.apache.kafka.common.security.plain.PlainLoginModule required "
                f'username="kim" password="{SECRET}" user_kim="{SECRET}";'
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "both.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": "ca.pem",
        }


@pytest.mark.timeout(900)
def test_posts_flow_over_tls_and_sasl_and_only_so(tmp_path, monkeypatch, elasticsearch, triton):
    login = {USER: "kim", PASSWORD: SECRET}
    for name, value in login.items():
        monkeypatch.setenv(name, value)
    with SecuredKafka(tmp_path) as kafka:
        settings = (
            f'kafka.sasl_mechanism = "PLAIN"\nkafka.ca_file = "{kafka.directory}/ca.pem"\n[brands.Acme]'
        )
        with running(tmp_path, kafka, elasticsearch, triton, settings, login) as cluster:
            cluster.add_worker()
            cluster.stack.start_feed(write_posts(tmp_path / "posts.jsonl", [{"text": "Acme"}])).finish()
            cluster.wait_for(lambda: cluster.rows("mentions"))
        assert not any(SECRET in process.output() for process in cluster.stack.processes)

        monkeypatch.setattr("streams.connection.REQUEST_TIMEOUT_S", 2)
        with pytest.raises(GoodwordError):
            Admin(replace(cluster.stack.config.kafka, ca_file=None, tls=True)).layout()
        monkeypatch.setenv(PASSWORD, "a-wrong-one")
        with pytest.raises(GoodwordError) as refusal:
            Admin(cluster.stack.config.kafka).layout()
        assert "a-wrong-one" not in str(refusal.value)
