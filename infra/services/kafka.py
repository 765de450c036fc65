"""A single Kafka node, broker and controller in one, from its jars on Maven Central."""

import base64
import uuid
from pathlib import Path

from infra.services.install import QUICK_JVM, cached, java_home, maven_dependency, run_tool
from infra.services.server import HOST, Server

VERSION = "4.4.0"
MINIMUM_JAVA = 17

# Kafka brings no log backend. Ours has to match the SLF4J API, which naming it here also pins.
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>goodword</groupId><artifactId>kafka-jars</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{VERSION}</version>
    </dependency>
  </dependencies>
</project>
"""


class Kafka(Server):
    """`address` is the bootstrap server, as host:port. Topics are not created on first use."""

    name = "kafka"
    port_names = ("broker", "controller")
    jvm_flags: tuple[str, ...] = QUICK_JVM

    @property
    def address(self) -> str:
        return f"{HOST}:{self.ports['broker']}"

    @classmethod
    def install(cls) -> Path:
        java_home(MINIMUM_JAVA)
        return cached(f"kafka-{VERSION}", _download)

    def _launch(self, installation: Path) -> None:
        settings = self.directory / "server.properties"
        settings.write_text("".join(f"{key}={value}\n" for key, value in self._settings().items()))
        java = [
            str(java_home(MINIMUM_JAVA) / "bin/java"),
            *self.jvm_flags,
            "-Xmx512m",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
            "-cp",
            f"{installation}/lib/*",
        ]
        if not (self.directory / "data/meta.properties").exists():
            cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            format_storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}"]
            run_tool(*java, *format_storage, "--config", settings, directory=self.directory)
        self._spawn([*java, "kafka.Kafka", settings])

    def _settings(self) -> dict[str, str | int]:
        controller = f"{HOST}:{self.ports['controller']}"
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.address}",
            "log.dirs": "data",  # relative, since this format garbles commas and non-Latin letters
            # A topic made by accident would have one partition, and hide that nobody created it.
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "log.cleaner.dedupe.buffer.size": 16 * 2**20,  # the default is a quarter of our heap
        }

    def _is_ready(self) -> bool:
        # The port opens earlier, while the broker is still fenced.
        return "Kafka Server started" in self._output()


def _download(folder: Path) -> None:
    folder.mkdir()
    (folder / "pom.xml").write_text(POM)
    maven_dependency("copy-dependencies", f"--file={folder}/pom.xml", f"-DoutputDirectory={folder}/lib")
