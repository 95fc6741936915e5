"""Load registered policies. Only workers import this."""

import logging

from analysis.policies.base import Policy as Loaded
from analysis.policies.base import PolicyError
from training.contest import Entrant
from webapp.incidents import jobs
from webapp.incidents.models import Run
from webapp.retraining import registry
from webapp.retraining.models import Pin, Policy

logger = logging.getLogger(__name__)


def entrant_of(policy: Policy) -> Entrant:
    if not policy.spec and policy != registry.default():
        raise PolicyError(f"the site no longer runs with {policy}")
    spec = str(registry.fetched(policy)) if policy.kind == Policy.Kind.TRAINED else policy.spec
    return Entrant(spec=spec or None, endpoint=policy.endpoint, served_at=policy.served_at or None)


def load_in_service() -> Loaded:
    return entrant_of(registry.in_service()).load()


def warm_in_service() -> None:
    """A promoted policy that cannot load does not stop the site, whose pages are needed to roll it back."""
    policy = registry.in_service()
    is_default = policy == registry.default()
    try:
        entrant = entrant_of(policy)
        jobs.release_connection()
        entrant.load().warm_up()
    except Exception:
        if is_default:
            raise
        logger.exception("%s, which is in service, could not be loaded", policy)


def pinned(run: Run) -> Policy:
    """The same for as long as the run lasts, whatever is promoted meanwhile."""
    return Pin.objects.get_or_create(run=run, defaults={"policy": registry.in_service()})[0].policy


def name_of(policy: Policy, loaded: Loaded) -> str:
    """For a run to record. What `local` and VTO_POLICY stand for can change, so they go by the model's own name."""
    return loaded.name if policy.kind in (Policy.Kind.SHIPPED, Policy.Kind.SETTING) else policy.name
