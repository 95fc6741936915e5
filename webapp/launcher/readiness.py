"""Whether the roles that one `vto serve` runs are up, whatever other machines are doing."""

from pathlib import Path

from redis import RedisError

from webapp.launcher.ledger import Ledger
from webapp.launcher.probes import postgres_fault, web_answers
from webapp.launcher.site_home import published
from webapp.operations import presence
from webapp.operations.roles import QUEUES, STANDING, machine
from webapp.watching import demand


def unwell(home: Path, *, with_watcher: bool = True) -> dict[str, str]:
    """The parts that are not up, each with its state."""
    if not (settings := published(home)):
        return {"site": "not started"}
    if postgres_fault(settings["DATABASE_URL"]):
        return {"postgres": "down"}
    try:
        reports = {(each.machine, each.pid): each.state for each in presence.processes(settings["REDIS_URL"])}
    except RedisError:
        return {"redis": "down"}
    pids = {record.name: record.pid for stage in Ledger(home).read() for record in stage if record.find()}
    roles = [role for role in settings["VTO_ONLY"].split(",") if role in STANDING]
    if with_watcher and "watch" in settings["VTO_ONLY"].split(",") and demand.exists(settings["DATABASE_URL"]):
        roles.append("watch")
    states: dict[str, str] = {role: reports.get((machine(), pids.get(role, 0)), "down") for role in roles}
    if "web" in roles:
        states["web"] = "up" if web_answers(settings["VTO_HOST"], int(settings["VTO_PORT"])) else "down"
    return {role: state for role, state in states.items() if state not in ("up", "standby")}


def worker_was_up(home: Path, pid: int) -> bool:
    """By its last report. Such a worker may have died of a job, while others were still loading their models."""
    try:
        reports = presence.processes(published(home)["REDIS_URL"])
    except RedisError:
        return False
    return any(
        (each.machine, each.pid, each.state) == (machine(), pid, "up") for each in reports if each.role in QUEUES
    )


def site_fault(home: Path) -> str | None:
    return ", ".join(f"{name}: {state}" for name, state in unwell(home).items()) or None
