"""The real `vto serve`."""

import signal
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from tests.site import VTO, Site
from webapp.launcher.ledger import Ledger
from webapp.launcher.ports import Port
from webapp.launcher.processes import is_alive
from webapp.launcher.readiness import site_fault
from webapp.launcher.site_commands import PULL_MODELS, pull_for
from webapp.launcher.site_home import published


def family(site: Site) -> list[psutil.Process]:
    return psutil.Process(site.process.pid).children(recursive=True)


def working_in(home: Path) -> list[psutil.Process]:
    return [each for each in psutil.process_iter(["cwd"]) if Path(each.info["cwd"] or "").is_relative_to(home)]


def pid_of(site: Site, name: str) -> int:
    return next(record.pid for stage in Ledger(site.home).read() for record in stage if record.name == name)


def health(site: Site) -> tuple[int, str]:
    done = subprocess.run([VTO, "health"], env=site.env, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


def refusal(site: Site) -> str:
    with closing(site):
        site.start()
        assert site.process.wait(600) == 1
        return site.output


def test_first_start_prints_the_address_and_a_link(site: Site) -> None:
    assert f"running at {site.url}\n" in site.output
    assert site.setup_link.startswith(f"{site.url}/")
    assert site_fault(site.home) is None


def test_no_secret_is_in_a_command_line_or_a_log(site: Site) -> None:
    settings = published(site.home)
    passwords = [str(urlsplit(settings[name]).password) for name in ("DATABASE_URL", "REDIS_URL")]
    httpx.get(site.setup_link, trust_env=False)
    logs = "".join(log.read_text() for log in (site.home / "logs").iterdir())
    words: list[str] = []
    for process in family(site):
        with suppress(psutil.NoSuchProcess):
            words += process.cmdline()
    for password in passwords:
        assert password not in logs + site.output + " ".join(words)
    assert site.setup_link.rstrip("/").rpartition("/")[2] not in logs


def test_second_copy_on_the_same_home_is_refused_and_harms_nothing(site: Site) -> None:
    argv = [str(VTO), "serve", "--port", str(Port().release())]
    second = subprocess.run(argv, env=site.env, capture_output=True, text=True, check=False, timeout=600)
    assert second.returncode == 1
    assert f"already running at {site.url}" in second.stderr
    assert published(site.home)["VTO_URL"] == site.url
    assert site_fault(site.home) is None


def test_busy_port_is_named_in_one_line() -> None:
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        said = refusal(Site(port=port, only=["web"]))
    assert said == f"vto: Port {port} is in use by another program. Choose another with --port.\n"


def test_unknown_role_is_refused_with_the_list_of_roles() -> None:
    done = subprocess.run([VTO, "serve", "--only", "web,gpu"], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.startswith("vto: There is no role called 'gpu'. The roles are web, ingest,")


def test_trust_in_every_proxy_is_refused() -> None:
    assert refusal(Site(env={"FORWARDED_ALLOW_IPS": "*"}, only=["web"])).startswith("vto: FORWARDED_ALLOW_IPS=*")


@pytest.mark.parametrize(
    ("roles", "models"), [(["web", "beat"], None), (["web", "ingest"], ["embedder"]), (["ingest", "agent"], [])]
)
def test_machine_pulls_only_the_models_of_its_roles(roles: list[str], models: list[str] | None) -> None:
    command = pull_for(roles)
    assert (command and command.argv[len(PULL_MODELS.argv) :]) == models


def test_named_database_that_refuses_us_is_reported_without_its_password(postgres_url: str) -> None:
    said = refusal(
        Site(env={"DATABASE_URL": postgres_url.replace(str(urlsplit(postgres_url).password), "hunter2")}, only=["web"])
    )
    assert said.startswith("vto: DATABASE_URL does not work")
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("log", "sent"), [("initdb", signal.SIGINT), ("migrate", signal.SIGHUP), ("beat", signal.SIGTERM)]
)
def test_signal_during_start_up_leaves_nothing_running(log: str, sent: signal.Signals) -> None:
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may be running under nohup
    with closing(Site(only=["beat"])) as site:
        site.start()
        signal.signal(signal.SIGHUP, previous)
        site.wait_until((site.home / "logs" / f"{log}.log").exists)
        started = family(site)
        site.process.send_signal(sent)
        site.process.send_signal(sent)
        assert site.process.wait(600) == 0
        assert not [*filter(is_alive, started), *working_in(site.home)]
        assert "Traceback" not in site.output


def test_site_outlives_a_killed_child_and_a_killed_launcher_and_then_stops_cleanly(tmp_path: Path) -> None:
    with Site(tmp_path / "a home", only=["web"]) as site:
        assert Ledger(site.home).running() == ["postgres", "redis", "web"]
        assert health(site) == (0, "")
        for name in ("web", "postgres"):
            psutil.Process(pid_of(site, name)).kill()
            site.wait_until(lambda: f"`{name}` was ended by a signal" in site.output)  # noqa: B023
            site.wait_until(lambda: site_fault(site.home) is None)

        orphans = family(site)
        site.process.kill()
        site.process.wait()
        site.start()
        site.wait_until_ready()
        assert "The last `vto serve` was killed" in site.output
        assert not list(filter(is_alive, orphans))
        assert httpx.get(site.setup_link, trust_env=False).status_code == 200

        started = family(site)
        site.process.terminate()
        assert site.process.wait(600) == 0
        assert not [*filter(is_alive, started), *working_in(site.home)]
        assert health(site) == (1, "vto: site: not started\n")
