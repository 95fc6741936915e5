import sys
from contextlib import suppress
from typing import Annotated

import typer

app = typer.Typer()


def _say(text: str) -> None:
    with suppress(OSError):  # a terminal that has gone away is no reason to fail
        print(text, flush=True)


@app.command()
def serve(port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 8000) -> None:
    """Run the whole site: database, queues, web server and workers."""
    from webapp.launcher import serve as launcher
    from webapp.launcher.errors import LaunchError, Stopped

    try:
        launcher.serve(port, _say)
    except Stopped:
        _say("\nThe site has stopped.")
    except (LaunchError, OSError) as error:
        sys.exit(f"vto: {error}")
