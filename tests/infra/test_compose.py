"""docker-compose.yml, as far as it can be checked with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest

from goodword.cli.demo_week.week import BRANDS
from infra.services import elasticsearch, kafka
from infra.services.triton import CHECKOUT, MODEL_REQUIREMENTS
from infra.stack import compose_command

SECRETS = re.findall(r"^(\w+)=$", (CHECKOUT / ".env.example").read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def compose():
    for command in (["docker-compose"], ["docker", "compose"]):
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "version"], capture_output=True).returncode
        ):
            break
    else:
        pytest.skip("Docker Compose is not installed")

    def config(*files, secrets=SECRETS):
        options = [f"--file={CHECKOUT / name}" for name in ("docker-compose.yml", *files)]
        environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        return subprocess.run(
            [*command, *options, f"--env-file={CHECKOUT / '.env.example'}", "config", "--format=json"],
            env=environment | dict.fromkeys(secrets, "made-up"),
            capture_output=True,
            text=True,
        )

    return config


def services_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.fixture(scope="module")
def services(compose):
    return services_of(compose())


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(compose, secret):
    result = compose(secrets=set(SECRETS) - {secret})
    assert result.returncode and secret in result.stderr


def test_the_demo_stays_out_of_your_own_store(compose):
    unfed = compose(secrets=[*SECRETS, "GOODWORD_SETTINGS"])
    assert unfed.returncode and "GOODWORD_FEED" in unfed.stderr
    results = compose(), compose(secrets=[*SECRETS, "GOODWORD_SETTINGS", "GOODWORD_FEED"])
    demo, own = ({each["name"] for each in json.loads(r.stdout)["volumes"].values()} for r in results)
    assert len(demo | own) == 6 and "goodword_kafka" in demo


def test_ports_are_published_on_loopback_only(services):
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}


def test_the_images_are_the_versions_that_the_tests_run(services):
    assert {name: each["image"].rpartition(":")[2] for name, each in services.items() if "image" in each} == {
        "kafka": kafka.VERSION,
        "elasticsearch": elasticsearch.VERSION,
        "kibana": elasticsearch.VERSION,
    }


def test_the_commands_are_those_that_the_tests_run(services):
    for name in ("topics", "feed", "worker", "wall"):
        assert services[name]["command"] == compose_command(name)


def test_whatever_keeps_running_has_a_health_check(services):
    for each in services.values():
        if each.get("restart") == "unless-stopped" and "healthcheck" not in each:
            assert "HEALTHCHECK" in (CHECKOUT / each["build"]["dockerfile"]).read_text()


def test_workers_can_be_scaled(services):
    assert {"ports", "container_name"}.isdisjoint(services["worker"])


def test_the_gpu_variant(compose):
    triton = services_of(compose("docker-compose.gpu.yml"))["triton"]
    assert triton["build"]["args"] == {"DEVICE": "gpu", "INSTANCES": ""}
    assert triton["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_what_the_images_copy_is_not_ignored():
    allowed = set(re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE))
    for dockerfile in (CHECKOUT / "infra/docker").glob("*.Dockerfile"):
        for line in re.findall(r"^COPY (.+)", dockerfile.read_text(), re.MULTILINE):
            assert {source.split("/")[0] for source in line.split()[:-1]} <= allowed


def test_the_triton_image_has_the_libraries_that_the_tests_run():
    in_image = set(re.findall(r"[\w-]+==[\d.]+", (CHECKOUT / "infra/docker/triton.Dockerfile").read_text()))
    assert {each for each in MODEL_REQUIREMENTS if not each.startswith("numpy")} <= in_image


def test_the_default_settings_watch_the_demos_brands():
    assert tomllib.loads((CHECKOUT / "infra/docker/demo.toml").read_text()) == {"brands": BRANDS}
