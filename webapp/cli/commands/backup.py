import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tool_runtime.errors import InputError

app = typer.Typer()


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="Where this site's backups lie. What is there is not copied again.")],
    keep: Annotated[int | None, typer.Option(min=1, help="Afterwards, remove all but this many backups.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Only check the newest backup, or the one whose manifest is given.")
    ] = False,
) -> None:
    """Back up the site in VTO_HOME, running or stopped: its database, files and keys."""
    from webapp.backups import commands

    if verify and keep:
        raise InputError("--verify removes nothing, so it takes no --keep")
    with _plainly():
        if verify:
            commands.verify(folder, typer.echo)
        else:
            commands.back_up(folder, keep, typer.echo)


@app.command()
def restore(
    source: Annotated[Path, typer.Argument(help="A folder of backups, for its newest, or one backup's manifest.")],
    skip_damaged: Annotated[bool, typer.Option("--skip-damaged", help="Leave out files that are damaged.")] = False,
) -> None:
    """Restore a backup into an empty VTO_HOME and an empty database. If it is cut off, run it again."""
    from webapp.backups import commands

    with _plainly():
        commands.restore(source, skip_damaged, typer.echo)


@contextmanager
def _plainly() -> Iterator[None]:
    """SIGTERM unwinds too, so that a Postgres which was started for this is stopped."""
    import psycopg
    from django.db import OperationalError

    from tool_runtime.errors import Unavailable
    from webapp.launcher.errors import LaunchError

    signal.signal(signal.SIGTERM, lambda *_: sys.exit("vto: It was stopped. Run it again to go on."))
    try:
        yield
    except (psycopg.OperationalError, psycopg.ProgrammingError, OperationalError) as error:
        sys.exit(f"vto: The database cannot be used: {' '.join(str(error).split())}")
    except (LaunchError, Unavailable, OSError) as error:
        sys.exit(f"vto: {error}")
