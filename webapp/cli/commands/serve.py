import sys
from contextlib import suppress
from typing import Annotated

import typer

from webapp.operations.roles import ROLES, roles_named

app = typer.Typer()


def _say(text: str) -> None:
    with suppress(OSError):  # a terminal that has gone away is no reason to fail
        print(text, flush=True)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The web server's port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Put a TLS proxy before any other.")
    ] = "127.0.0.1",
    only: Annotated[str, typer.Option(help="The roles to run on this machine, with commas between.")] = ",".join(ROLES),
) -> None:
    """Run the whole site: database, queues, web server and workers."""
    from webapp.launcher import serve as launcher
    from webapp.launcher.errors import LaunchError, Stopped

    try:
        launcher.serve(roles_named(only), host, port, _say)
    except Stopped:
        _say("\nThe site has stopped.")
    except (LaunchError, OSError) as error:
        sys.exit(f"vto: {error}")
