"""docker/, as far as it can be checked without a container engine."""

import json
import re
import stat
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import httpx
import pytest
import typer

from tests import compose
from tests.streams import eventually, installed, serving
from webapp.cli.commands import serve
from webapp.operations.roles import ROLES, roles_named

Services = dict[str, Any]


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return installed(compose.COMPOSE, tmp_path_factory.mktemp("compose")) or pytest.skip("Compose is not installed")


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def services(program: Path, tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest) -> Services:
    return compose.services(program, compose.configured(tmp_path_factory.mktemp("site")), request.param)


def test_every_role_is_run_once_by_a_command_that_vto_takes(services: Services) -> None:
    command = typer.main.get_command(serve.app).commands["serve"]
    ours = [each["command"][2:] for each in services.values() if "build" in each]
    roles = [role for argv in ours for role in roles_named(command.make_context("serve", argv).params["only"])]
    assert sorted(roles) == sorted(ROLES)


def test_every_service_is_unprivileged_checked_and_pinned(services: Services) -> None:
    for name, service in services.items():
        assert service["user"].partition(":")[0] not in ("0", "root"), name
        assert service["cap_drop"] == ["ALL"], name
        assert service["healthcheck"]["test"], name
        assert "build" in service or re.search(r":v?\d+\.\d+", service["image"]), name


def test_only_the_proxy_is_published_and_trusted(services: Services) -> None:
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert (
        services["web"]["environment"]["FORWARDED_ALLOW_IPS"] == services["caddy"]["networks"]["edge"]["ipv4_address"]
    )


def test_no_password_is_on_a_command_line(services: Services) -> None:
    commands = json.dumps([(each["command"], each["healthcheck"]) for each in services.values()])
    for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "VLLM_API_KEY"):
        assert services["web"]["environment"][name] not in commands


@pytest.mark.parametrize("name", ["POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_there_is_no_default_password(program: Path, tmp_path: Path, name: str) -> None:
    settings = compose.configured(tmp_path) / ".env"
    settings.write_text(re.sub(f"{name}=.*", "", settings.read_text()))
    done = compose.config(program, settings.parent)
    assert done.returncode
    assert name in done.stderr


def test_passwords_are_private_and_never_replaced(tmp_path: Path) -> None:
    settings = compose.configured(tmp_path) / ".env"
    before = settings.read_text()
    assert len(set(re.findall(r"=([0-9a-f]{48})\n", before))) == 4
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600
    assert subprocess.run([settings.with_name("configure"), "other.example.org"], check=False).returncode == 2
    assert settings.read_text() == before


class _Upstream(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{self.headers['X-Forwarded-For']} {self.headers['X-Forwarded-Proto']}".encode())

    def do_POST(self) -> None:
        """Hangs up, as a web process that is killed does."""


def test_proxy_names_the_real_client_and_logs_no_link(tmp_path: Path) -> None:
    program = installed(compose.CADDY, tmp_path) or pytest.skip("Caddy is not installed")
    with serving(_Upstream) as upstream, compose.caddy(program, tmp_path, upstream) as (url, trust):
        with httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=60) as client:
            forged = {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "http"}
            assert client.get("/", headers=forged).text == "127.0.0.1 https"
            assert client.post("/link/hunter2/", headers={"Referer": f"{url}/link/hunter2/"}).status_code == 502
        eventually(lambda: '"status":502' in (tmp_path / "caddy.log").read_text())
    assert "hunter2" not in (tmp_path / "caddy.log").read_text()
