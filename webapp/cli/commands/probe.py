from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def probe(file: Path, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Say what ingest makes of a file."""
    from tool_runtime.index.probe import probe_of
    from tool_runtime.media.source import Media

    found = probe_of(Media.from_path(file))
    if as_json:
        print(found.model_dump_json())
        return
    length = f", {found.duration_s:.2f} s, {found.frames} frames" if found.kind == "video" else ""
    print(f"{found.kind}, {found.width}x{found.height}{length}", *found.warnings, sep="\n")
