"""The `vto` command. Each module in `commands` adds its own, and imports what is slow only when it runs."""

import importlib
import pkgutil
import sys

import typer

from tool_runtime.errors import InputError, ModelError, Unavailable, is_disk_full
from webapp.cli import commands


def main() -> None:
    app = typer.Typer(
        help="Investigate security video.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    try:
        app(prog_name="vto")
    except (InputError, ModelError, Unavailable) as error:
        print(f"vto: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        if not is_disk_full(error):
            raise
        sys.exit("vto: the disk is full")
