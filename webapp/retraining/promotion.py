"""The gate, and every change of the policy in service."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.custody import log
from webapp.datasets import versions
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict
from webapp.retraining import lifecycle, registry
from webapp.retraining.models import OPEN_STATES, Comparison, Policy, State, Switch
from webapp.storage import copies


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """The playbook's row, which is always there, is the lock."""
    with transaction.atomic():
        Policy.objects.select_for_update(no_key=True).get(pk=registry.built_in("playbook").pk)
        yield


def compare(candidate: Policy, user: User | None, questions: int, promote: bool = False) -> Comparison:
    with one_at_a_time():
        if candidate == (incumbent := registry.in_service()):
            raise Conflict(f"{candidate} is in service.")
        if candidate.comparisons.filter(state__in=OPEN_STATES).exists():
            raise Conflict(f"{candidate} is being compared already.")
        comparison = Comparison(candidate=candidate, incumbent=incumbent, version=versions.latest(), asked_by=user)
        earlier = deciding(candidate)  # a refusal cannot be undone by asking less
        comparison.questions, comparison.promote = max(questions, earlier.questions if earlier else 0), promote
        lifecycle.enqueue(comparison)
    return comparison


def progress_of(comparison: Comparison) -> dict[str, int] | None:
    """How many episodes are `done`, of the `total`."""
    try:
        with copies.glance(comparison.folder / "progress.json") as path:
            return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None


def deciding(policy: Policy) -> Comparison | None:
    """Only the latest counts, so that no pass can be picked from several tries."""
    return policy.comparisons.filter(state=State.DONE).order_by("-id").first()


def objection(policy: Policy) -> str | None:
    """Why it cannot be promoted without an override."""
    if not (comparison := deciding(policy)):
        return f"{policy} has not been compared with the policy in service."
    if comparison.incumbent != (incumbent := registry.in_service()):
        return f"{policy} was compared with {comparison.incumbent}, and {incumbent} is in service now. Compare again."
    try:
        if comparison.stamps != [registry.stamp_of(incumbent), registry.stamp_of(policy)]:
            return "One of the two policies has changed since they were compared. Compare again."
    except InputError as error:
        return f"{error}."
    if not comparison.passed:
        return f"The gate refused {policy}."
    if (latest := versions.latest()) != comparison.version:
        return f"{latest} of the dataset has been frozen since {policy} passed. Compare again."
    return None


def promote(policy: Policy, user: User | None, override: str | None = None) -> Switch:
    """It takes effect once a worker has loaded the policy. `override` is the reason to do so against the gate."""
    with one_at_a_time():
        if policy == (incumbent := registry.in_service()):
            raise Conflict(f"{policy} is in service.")
        if Policy.objects.filter(pk=policy.pk, retired=True).exists():  # perhaps while it was being compared
            raise Conflict(f"{policy} has been retired.")
        if Switch.objects.filter(state__in=OPEN_STATES).exists():
            raise Conflict("Another policy is being put in service. Wait for it.")
        reason = (override or "").strip()
        if (refusal := objection(policy)) and not reason:
            raise Conflict(f"{refusal} An override needs a reason.")
        action = Switch.Action.OVERRIDE if refusal else Switch.Action.PROMOTE
        switch = Switch(action=action, policy=policy, replaced=incumbent, reason=reason, asked_by=user)
        switch.comparison, switch.returns_to = deciding(policy), registry.last_switch()
        lifecycle.enqueue(switch)
    return switch


def complete(switch: Switch) -> None:
    """Once the policy has loaded, during which anything may have happened."""
    with one_at_a_time():
        if switch.returns_to != registry.last_switch():
            lifecycle.end(switch, State.FAILED, "The policy in service changed meanwhile.")
        elif switch.policy and switch.action == Switch.Action.PROMOTE and (refusal := objection(switch.policy)):
            lifecycle.end(switch, State.FAILED, refusal)
        else:
            _take_effect(switch)


def rollback_target() -> Policy | None:
    if not (last := registry.last_switch()) or not last.policy:
        return None
    return (last.returns_to and last.returns_to.policy) or registry.default()


def roll_back(policy: Policy, user: User, reason: str = "") -> Switch:
    """At once, to what served before `policy`. Each rollback goes one promotion further back."""
    with one_at_a_time():
        last = registry.last_switch()
        if not last or last.policy != policy:
            raise Conflict(f"{policy} is not a promoted policy in service, so there is nothing to roll back.")
        switch = Switch(action=Switch.Action.ROLLBACK, replaced=policy, reason=reason, asked_by=user)
        if earlier := last.returns_to:
            switch.policy, switch.returns_to = earlier.policy, earlier.returns_to
        _take_effect(switch)
    return switch


def _take_effect(switch: Switch) -> None:
    lifecycle.end(switch, State.DONE)
    Policy.objects.filter(pk=switch.policy_id or 0).update(retired=False)
    _unload(switch.replaced)
    facts = {"policy": registry.in_service().name, "replaced": switch.replaced.name, "reason": switch.reason}
    log.record(switch.asked_by, f"{switch.action} policy", None, comparison=switch.comparison_id, **facts)


def change(policy: Policy, offered: bool | None, served_at: str | None) -> None:
    with one_at_a_time():
        policy.refresh_from_db()
        if served_at is not None and (address := served_at and registry.address_of(served_at)) != policy.served_at:
            if not registry.folder_of(policy) or policy in (registry.in_service(), registry.default()):
                raise Conflict("Only a model's folder that is neither in service nor the default can be moved.")
            _refuse_while_switching_to(policy)
            policy.served_at = address
        policy.offered = policy.offered if offered is None else offered
        policy.save()


def retire(policy: Policy) -> None:
    """Its files stay, for runs under way and for rollbacks."""
    with one_at_a_time():
        if policy.name in registry.BUILT_IN or policy in (registry.in_service(), registry.default()):
            raise Conflict(f"{policy} is built in or in service, and cannot be retired.")
        _refuse_while_switching_to(policy)
        Policy.objects.filter(pk=policy.pk).update(retired=True, offered=False)
        _unload(policy)


def _refuse_while_switching_to(policy: Policy) -> None:
    if Switch.objects.filter(policy=policy, state__in=OPEN_STATES).exists():
        raise Conflict(f"{policy} is being put in service.")


def _unload(policy: Policy) -> None:
    if policy.served_at:
        jobs.enqueue_for("retraining.unload", policy.pk, "agent")
