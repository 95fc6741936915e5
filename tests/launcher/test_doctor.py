"""The real `vto doctor`."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from tests.site import VTO, Site, clean_environment
from webapp.launcher.command import Command
from webapp.launcher.ports import Port
from webapp.launcher.supervisor import Supervisor


def doctor(home: Path, env: Mapping[str, str] | None = None) -> tuple[int, str]:
    """Its exit status, and the lines that name faults."""
    settings = {**clean_environment(), "VTO_HOME": str(home), **(env or {})}
    done = subprocess.run([VTO, "doctor"], env=settings, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    return done.returncode, "\n".join(line for line in done.stdout.splitlines() if line.startswith("FAULT"))


def test_running_site_has_no_fault(site: Site) -> None:
    assert doctor(site.home) == (0, "")


def test_every_fault_of_a_bare_machine_is_named_with_its_mend(tmp_path: Path) -> None:
    tmp_path.chmod(0o755)
    nowhere = str(tmp_path / "nowhere")
    status, faults = doctor(tmp_path, {"PATH": nowhere, "VTO_PROGRAMS": nowhere, "VTO_SYSTEM_PROGRAMS": "0"})
    assert status == 1
    for words in ("Postgres 14 or", "Redis 6 or", "ffmpeg 5.1 or", "scripts/setup", "vto models pull", "chmod 700"):
        assert words in faults


def test_bad_settings_are_named_without_their_passwords(tmp_path: Path) -> None:
    settings = {
        "VTO_URL": "vto.example.org",
        "VTO_POLICY": "nonsense",
        "DATABASE_URL": "vto:hunter2",
        "REDIS_URL": f"redis://:hunter2@127.0.0.1:{Port().release()}/0",
    }
    _, faults = doctor(tmp_path, settings)
    assert all(name in faults for name in settings)
    assert "hunter2" not in faults


def test_home_that_cannot_be_made_is_named(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    status, faults = doctor(tmp_path / "file" / "home")
    assert status == 1
    assert "Set VTO_HOME" in faults


def test_children_without_a_launcher_are_named(tmp_path: Path) -> None:
    with Supervisor(tmp_path) as supervisor:
        supervisor.start(Command("agent", ["sleep", "600"]))
        assert "left these running: agent" in doctor(tmp_path)[1]
