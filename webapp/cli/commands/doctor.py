import typer

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Say what is wrong with this installation, and how to mend it."""
    from webapp.launcher.doctor import checks

    well = True
    for check in checks():
        print(f"{'ok' if check.ok else 'FAULT':6}{check.text}")
        well &= check.ok
    raise typer.Exit(0 if well else 1)
