from typing import Annotated

import typer

app = typer.Typer()
models = typer.Typer(help="Fetch, list and choose the models behind the tools.", no_args_is_help=True)
app.add_typer(models, name="models")

SERVE_ADVICE = """\
{model} is downloaded. Serve it, and tell the site where:
  vllm serve {model} --host 127.0.0.1 --port 8001 --max-model-len 32768
  export VTO_VISION_URL=http://127.0.0.1:8001/v1"""


@models.command()
def pull(
    roles: Annotated[list[str] | None, typer.Argument(help="All of them, if none is named.")] = None,
    profile: Annotated[
        str | None, typer.Option(help='"gpu" also takes Grounding DINO, and downloads Qwen3-VL (18 GB) for vLLM.')
    ] = None,
) -> None:
    """Download and prepare whatever is missing."""
    from analysis.policies.load import pull_shipped
    from analysis.rehearsal import rehearse
    from tool_runtime.models.lock import model_id
    from tool_runtime.models.pull import pull, pull_served, use_profile
    from tool_runtime.models.roles import ROLES
    from webapp.storage.choices import choosing_models

    with choosing_models():
        if profile:
            use_profile(profile)
        for role in roles or ROLES:
            pull([role])
            typer.echo(f"{role}: {model_id(role)}", err=True)
    if not roles:
        pull_shipped()
        rehearse()
    if profile:
        served = pull_served(profile).name
        typer.echo(SERVE_ADVICE.format(model=served), err=True)


@models.command("list")
def list_() -> None:
    """Show the model in each role."""
    from tool_runtime.models.lock import pins
    from tool_runtime.models.pull import missing
    from tool_runtime.models.roles import ON_DEMAND, ROLES

    pinned, absent = pins(), missing()
    for role in ROLES | ON_DEMAND:
        if role not in pinned:
            print(f"{role:<12}not pulled")
        else:
            print(f"{role:<12}{pinned[role].id}{'  (files missing or changed)' if role in absent else ''}")


@models.command()
def use(
    role: str, model: Annotated[str, typer.Argument(help="A hub name with an optional @revision, or a local path.")]
) -> None:
    """Put another model in a role. Nothing changes unless it runs."""
    from tool_runtime.models.pull import use
    from webapp.storage.choices import choosing_models

    with choosing_models():
        typer.echo(f"{role}: {use(role, model).id}", err=True)
