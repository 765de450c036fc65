"""A single Elasticsearch node, from the minimal distribution that Elastic publishes on Maven Central.

It is the real server less most modules. There is no Painless, reindex (so no delete-by-query), ILM or
language analyser, and no API keys, whose index needs an analyser. Nor is there `GET /`, so the
client's `info` raises and its `ping` is false: ask for the cluster's health.
"""

import json
import os
import pwd
import shutil
import stat
import tempfile
import zipfile
from pathlib import Path

from infra.services.install import QUICK_JVM, cached, java_home, maven_dependency
from infra.services.server import HOST, Server, answers_ok

VERSION = "9.2.0"
MINIMUM_JAVA = 21

JVM_OPTIONS = (
    "-Xms512m",
    "-Xmx512m",
    "-XX:-AlwaysPreTouch",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.io.tmpdir=${ES_TMPDIR}",
    "-Djava.net.preferIPv4Stack=true",
)
LOG_TO_CONSOLE = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{ISO8601} %p %c{1.} %m%n
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
"""


class Elasticsearch(Server):
    """`address` is a URL. There is no TLS and no password.

    Elasticsearch refuses root, so root runs it as `nobody`, who can seldom enter root's folders. For as long
    as it runs, the node then lives in a temporary folder, to which `directory / "node"` links.
    """

    name = "elasticsearch"
    port_names = ("http", "transport")
    jvm_flags: tuple[str, ...] = QUICK_JVM

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.ports['http']}"

    @classmethod
    def install(cls) -> Path:
        java_home(MINIMUM_JAVA)
        return cached(f"elasticsearch-{VERSION}", _download) / f"elasticsearch-{VERSION}"

    def _launch(self, installation: Path) -> None:
        self._clean_up()  # a launcher that was killed left the node in its temporary folder
        node, java, user = self.directory / "node", java_home(MINIMUM_JAVA), None
        for folder in ("config", "data", "logs", "tmp"):
            (node / folder).mkdir(parents=True, exist_ok=True)
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            # Not TMPDIR, which may be closed to other users as well.
            stage = Path(tempfile.mkdtemp(prefix="goodword-elasticsearch-", dir="/tmp"))
            shutil.move(node, stage / "node")
            node.symlink_to(stage / "node")
            node = stage / "node"
            installation, java = _share(installation, stage / "home"), _share(java, stage / "java")
            stage.chmod(0o755)
        self._configure(node)
        if user:
            for path in (node, *node.rglob("*")):
                os.lchown(path, user.pw_uid, user.pw_gid)
        environment = {
            "ES_JAVA_HOME": str(java),
            "ES_PATH_CONF": str(node / "config"),
            "ES_TMPDIR": str(node / "tmp"),
            "CLI_JAVA_OPTS": " ".join(QUICK_JVM),
        }
        self._spawn([installation / "bin/elasticsearch"], environment, user)

    def _configure(self, node: Path) -> None:
        settings = {
            "node.name": "goodword",
            "path.data": str(node / "data"),
            "path.logs": str(node / "logs"),
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": self.ports["http"],
            "transport.port": self.ports["transport"],
            # Otherwise a nearly full disk makes every index read-only.
            "cluster.routing.allocation.disk.threshold_enabled": False,
            # With the serial collector it would count garbage, and refuse every request for good.
            "indices.breaker.total.use_real_memory": False,
            "xpack.security.enabled": False,
            # The one module of this build that could call out: it has no GeoIP downloader.
            "telemetry.metrics.enabled": False,
            "telemetry.tracing.enabled": False,
        }
        (node / "config/elasticsearch.yml").write_text(json.dumps(settings, indent=2))  # JSON is YAML
        (node / "config/jvm.options").write_text("\n".join((*self.jvm_flags, *JVM_OPTIONS)))
        (node / "config/log4j2.properties").write_text(LOG_TO_CONSOLE)

    def _is_ready(self) -> bool:
        # Yellow: after a restart, every index can be read and written again.
        return answers_ok(self.ports["http"], "/_cluster/health?wait_for_status=yellow&timeout=1s")

    def _clean_up(self) -> None:
        node = self.directory / "node"
        if node.is_symlink():
            staged = node.readlink()
            node.unlink()
            if staged.exists():
                shutil.move(staged, node)
                shutil.rmtree(staged.parent)


def _download(folder: Path) -> None:
    artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}:zip"
    maven_dependency("copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")
    archive = folder / f"elasticsearch-{VERSION}.zip"
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(folder)
    archive.unlink()
    # zipfile drops the modes, and `nobody` must be able to run this whatever the umask.
    for path in folder.rglob("*"):
        path.chmod(0o755)


def _share(folder: Path, copy: Path) -> Path:
    """Return `folder` if every user can enter it, or else a copy of it at `copy`."""
    if all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents)):
        return folder
    shutil.copytree(folder, copy, ignore_dangling_symlinks=True)
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o755)
    return copy
