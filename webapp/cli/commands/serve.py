import sys
from contextlib import suppress
from typing import Annotated

import typer

from webapp.operations.roles import ROLES, roles_named

app = typer.Typer()


def _say(text: str) -> None:
    with suppress(OSError):  # a terminal that has gone away is no reason to fail
        print(f"{text}\n", end="", flush=True)  # one write, since two threads speak


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The web server's port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Put a TLS proxy before any other.")
    ] = "127.0.0.1",
    only: Annotated[str, typer.Option(help="The roles to run on this machine, with commas between.")] = ",".join(ROLES),
    echo_logs: Annotated[bool, typer.Option("--echo-logs", help="Send the logs to standard output.")] = False,
) -> None:
    """Run the whole site: database, queues, web server and workers."""
    from webapp.launcher import serve as launcher
    from webapp.launcher.errors import LaunchError, Stopped

    try:
        launcher.serve(roles_named(only), host, port, _say, echo_logs)
    except Stopped:
        _say("\nThe site has stopped.")
    except (LaunchError, OSError) as error:
        sys.exit(f"vto: {error}")


@app.command()
def health() -> None:
    """Exit with 0 if the roles that this home's `vto serve` runs are up, and otherwise name those that are not."""
    from tool_runtime.home import home
    from webapp.launcher.readiness import site_fault

    if fault := site_fault(home()):
        sys.exit(f"vto: {fault}")
