"""Which policies there are, and which is in service. Nothing here loads one."""

import re
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from pydantic import JsonValue

from analysis.policies.card import FILE, SHIPPED, Card
from analysis.policies.default import default_spec
from analysis.policies.endpoint import Endpoint, is_url
from analysis.policies.folder import Folder
from tool_runtime.errors import InputError, Unavailable
from tool_runtime.home import home
from webapp.incidents.changes import Conflict
from webapp.retraining.models import Policy, State, Switch
from webapp.storage import copies

BUILT_IN = {"playbook": Policy.Kind.PLAYBOOK, "local": Policy.Kind.SHIPPED}


def built_in(name: str) -> Policy:
    return Policy.objects.get_or_create(name=name, defaults={"kind": BUILT_IN[name], "spec": name, "offered": True})[0]


def default() -> Policy:
    """What `load_policy(None)` gives."""
    if (spec := default_spec()) in BUILT_IN:
        return built_in(spec)
    shown = re.sub(r"(?<=//).*@|\?.*", "", spec) if is_url(spec) else spec
    fields = {"kind": Policy.Kind.SETTING, "spec": "" if is_url(spec) else spec}
    return Policy.objects.get_or_create(name=f"VTO_POLICY={shown}", defaults=fields)[0]


def last_switch() -> Switch | None:
    return Switch.objects.filter(state=State.DONE).select_related("policy").order_by("-id").first()


def in_service() -> Policy:
    switch = last_switch()
    return switch.policy if switch and switch.policy else default()


def listed() -> QuerySet[Policy]:
    present = [built_in("playbook"), default(), in_service(), built_in("local")]
    added = Q(kind__in=[Policy.Kind.ENDPOINT, Policy.Kind.FOLDER, Policy.Kind.TRAINED], retired=False)
    return Policy.objects.filter(added | Q(pk__in=[policy.pk for policy in present]))


def choices() -> list[Policy]:
    """What an analyst may ask with, the policy in service first."""
    serving = in_service()
    return [serving, *listed().filter(offered=True).exclude(pk=serving.pk)]


def named(name: str, among: list[Policy] | None = None) -> Policy:
    policies = {policy.name: policy for policy in among or listed()}
    if name not in policies:
        raise InputError(f"there is no policy named {name[:100]!r} to choose; there are {', '.join(policies)}")
    return policies[name]


def folder_of(policy: Policy) -> Path | None:
    if policy.kind == Policy.Kind.SHIPPED:
        return SHIPPED
    if policy.kind == Policy.Kind.TRAINED:
        return home() / policy.spec  # so that a site can be restored to another folder
    return None if policy.kind in (Policy.Kind.PLAYBOOK, Policy.Kind.ENDPOINT) or not policy.spec else Path(policy.spec)


def fetched(policy: Policy) -> Path | None:
    """Its folder, to read."""
    folder = folder_of(policy)
    return copies.fetch(folder) if folder and policy.kind == Policy.Kind.TRAINED else folder


def stamp_of(policy: Policy) -> str:
    """It changes with a policy's files, and with where they run."""
    return f"{Folder.read(folder).stamp}{policy.served_at}" if (folder := fetched(policy)) else ""


def training_of(policy: Policy) -> dict[str, JsonValue]:
    """Its data, recipe and judge, where its card can be read."""
    try:
        if policy.kind == Policy.Kind.TRAINED and not (card := home() / policy.spec / FILE).exists():
            copies.fetch(card)
        return Card.read(folder).training if (folder := folder_of(policy)) else {}
    except (InputError, OSError, Unavailable):
        return {}


def register(name: str, spec: str, model: str | None, sees: bool, brief: bool) -> Policy:
    """An endpoint, or a folder on the server."""
    if name in BUILT_IN:
        raise Conflict(f"There is a policy named {name} already.")
    if is_url(spec):
        described = {"model": model, "sees": sees, "brief": brief}
        policy = Policy(name=name, kind=Policy.Kind.ENDPOINT, spec=address_of(spec), endpoint=described)
    elif Path(spec).is_absolute():
        policy = Policy(name=name, kind=Policy.Kind.FOLDER, spec=str(Folder.read(Path(spec)).path))
    else:
        raise InputError("give an endpoint's URL, or the full path of a model's folder on the server")
    try:
        with transaction.atomic():
            policy.save()
    except IntegrityError:
        raise Conflict(f"There is, or was, a policy named {name}. Runs record names, so none is used twice.") from None
    return policy


def address_of(url: str) -> str:
    if "@" in url or "?" in url:
        raise InputError("a URL that is stored may hold no password and no query; keys belong in the environment")
    return Endpoint(url).address
