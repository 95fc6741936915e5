from pathlib import Path
from typing import Annotated

import typer

from tool_runtime.errors import InputError

app = typer.Typer()


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(help="The zip, or the folder that it was unpacked into.")],
    key: Annotated[
        Path | None, typer.Option(help="The site's public key. Without it, the key of the site in VTO_HOME.")
    ] = None,
) -> None:
    """Check that a bundle is exactly what a site signed. It needs no network and no database."""
    from webapp.evidence.bundle import keys
    from webapp.evidence.bundle.verify import verify

    if key is None and not keys.site_key_path().exists():
        raise InputError("give --key with the site's public key, which you must get from the site and not the bundle")
    public = keys.read_public_key(key) if key else keys.site_key().public_key()
    result = verify(bundle, public)
    print(f"Key       {keys.fingerprint(public)}{'' if key else ' (of the site on this machine)'}")
    if manifest := result.manifest:
        title = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in manifest.title)
        print(f"Case      {title} ({manifest.case_id})")
        print(f"Exported  {manifest.exported_at:%Y-%m-%d %H:%M:%S %Z} by {manifest.exported_by} at {manifest.site}")
    for fault in result.faults:
        print(f"FAULT     {fault}")
    if result.faults or not manifest:
        print("NOT VERIFIED")
        raise typer.Exit(1)
    what = "redacted, with no originals" if manifest.redacted else "with the originals"
    print(f"Verified: {len(manifest.files)} files and the custody log, {what}.")
