from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

app = typer.Typer()


@app.command("import")
def import_folder(
    folder: Path,
    case: Annotated[UUID | None, typer.Option(help="Add to this case. By default a new one is opened.")] = None,
    title: Annotated[str | None, typer.Option(help="Of the new case. By default, the folder's name.")] = None,
    zone: Annotated[str, typer.Option(help="Of the times in the files' names, such as Europe/Paris.")] = "",
    camera: Annotated[str, typer.Option(help="For all files. By default their folders or names give it.")] = "",
    url: Annotated[str, typer.Option(envvar="VTO_URL", help="The site.")] = "http://127.0.0.1:8000",
) -> None:
    """Upload a folder of footage to a case, with the token in VTO_TOKEN. Run it again with --case to resume."""
    import os

    import httpx

    from analysis.clocks.clock import zone_named
    from tool_runtime.errors import InputError
    from webapp.cli.importing import Importer, footage_in

    token = os.environ.get("VTO_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable() and token):
        raise InputError("set VTO_TOKEN to a token from your account page")
    if zone:
        zone_named(zone)
    paths = footage_in(folder, typer.echo)
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=120) as client:
        importer = Importer(client, url, typer.echo)
        case_id = str(case) if case else importer.open_case(title or folder.resolve().name)
        if not importer.send_all(case_id, folder, paths, {"zone": zone, "camera": camera}):
            raise typer.Exit(1)
