"""Train, compare, and put a policy in service."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from analysis.policies.load import load_served
from tool_runtime.home import home
from training.contest import Contest, Entrant
from training.datasets import read, seal
from training.datasets.lines import Split
from webapp.datasets import versions
from webapp.datasets.models import Item, Version
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict
from webapp.incidents.models import File, Job
from webapp.incidents.work.perform import Handler
from webapp.retraining import child, forgetting, lifecycle, promotion, registry, serving, trainings
from webapp.retraining.mirror import mirrored
from webapp.retraining.models import Comparison, Policy, State, Switch, Training
from webapp.storage import copies

logger = logging.getLogger(__name__)


def train(job: Job) -> None:
    with jobs.committing(job):
        training = Training.objects.get(pk=job.subject)
        training.state = State.RUNNING
        training.save()
    if training.version and training.version.withdrawn:
        forgetting.drop_samples(training)
    terms = trainings.job_of(training).model_copy(update={"media": _media(training.version, "train")})
    if training.start_from:
        registry.fetched(training.start_from)
    with mirrored(job, training.folder):
        _move_in(training.folder)
        child.run(job, "training.run", _written(training.folder / "job.json", terms.model_dump_json(indent=2)))
    with jobs.finishing(job):
        name = str(training)
        while Policy.objects.filter(name=name).exists():
            name += "b"
        spec = str(terms.policy_folder.relative_to(home()))
        training.policy = Policy.objects.create(name=name, kind=Policy.Kind.TRAINED, spec=spec)
        lifecycle.end(training, State.DONE)
        promotion.compare(training.policy, training.asked_by, training.plan["questions"], training.plan["promote"])


def _move_in(folder: Path) -> None:
    """A job is resumed only with the paths that it began with, and it may have begun in another home."""
    with suppress(FileNotFoundError, ValueError):
        began_in = Path(json.loads((folder / "job.json").read_bytes())["output"]).parents[2]
        record = folder / "started-as.json"
        if began_in != home():
            old, new = (json.dumps(f"{path}/", ensure_ascii=False)[:-1] for path in (began_in, home()))
            _written(record, record.read_text(encoding="utf-8").replace(old, new))


def compare(job: Job) -> None:
    with jobs.committing(job):
        comparison = Comparison.objects.get(pk=job.subject)
        if (incumbent := registry.in_service()) != comparison.candidate:  # it may have waited for hours
            comparison.incumbent = incumbent
        comparison.state, comparison.version = State.RUNNING, versions.latest()
        comparison.stamps = [registry.stamp_of(comparison.incumbent), registry.stamp_of(comparison.candidate)]
        comparison.save()
    version = comparison.version
    contest = Contest(
        incumbent=_entrant(comparison.incumbent, comparison),
        candidate=_entrant(comparison.candidate, comparison),
        questions=comparison.questions,
        sandbox_cache=copies.fetch(forgetting.outcomes_folder(None)),
        dataset=version.folder if version else None,
        dataset_cache=copies.fetch(forgetting.outcomes_folder(version)),
        media=_media(version, "test"),
        output=comparison.folder,
    )
    with mirrored(job, comparison.folder):
        child.run(job, "training.contest", _written(comparison.folder / "contest.json", contest.model_dump_json()))
    with jobs.finishing(job):
        for outcomes in {forgetting.outcomes_folder(None), forgetting.outcomes_folder(version)}:
            copies.publish(outcomes)  # here, where no withdrawal can come between
        result = comparison.result = json.loads((comparison.folder / "result.json").read_bytes())
        comparison.passed = result["passed"]
        lifecycle.end(comparison, State.DONE)
        for role, policy in (("incumbent", comparison.incumbent), ("candidate", comparison.candidate)):
            Policy.objects.filter(pk=policy.pk).update(scores=result["scores"][role])
        if comparison.passed and comparison.promote:
            with suppress(Conflict):  # its page says why it is not in service
                promotion.promote(comparison.candidate, comparison.asked_by)
    copies.remove(comparison.folder)


def _entrant(policy: Policy, comparison: Comparison) -> Entrant:
    """The model behind an endpoint can change unseen, so its outcomes serve one comparison only."""
    is_fixed = registry.folder_of(policy) or policy.kind == Policy.Kind.PLAYBOOK
    stamp = registry.stamp_of(policy) if is_fixed else f"comparison {comparison.pk}"
    return serving.entrant_of(policy).model_copy(update={"stamp": stamp})


def _media(version: Version | None, split: Split) -> dict[str, Path]:
    """Only from cases that were opened to review: an imported line can name any case and any hash."""
    if not version:
        return {}
    jobs.release_connection()
    seal.check_seal(version.fetched(), version.sha256)
    wanted = {(item.case, source.sha256) for item in read(version.folder, split) for source in item.sources}
    reviewed = set(map(UUID, Item.objects.filter(imported=False).values_list("case", flat=True).distinct()))
    files = File.objects.filter(state=File.State.READY, case__in=reviewed).only(
        "case_id", "sha256", "name", "state", "received_bytes"
    )
    chosen = [file for file in files.iterator() if (str(file.case_id), file.sha256) in wanted]
    return {file.sha256: file.media.path for file in chosen}


def _written(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def switch(job: Job) -> None:
    """A policy that cannot be loaded never takes the place of one that works."""
    change = Switch.objects.get(pk=job.subject)
    entrant = serving.entrant_of(change.policy or registry.default())
    jobs.release_connection()
    entrant.load().warm_up()
    with jobs.finishing(job):
        promotion.complete(change)


def unload(job: Job) -> None:
    policy = Policy.objects.get(pk=job.subject)
    if policy.served_at and policy not in registry.choices():
        jobs.release_connection()
        load_served(str(registry.fetched(policy)), policy.served_at).unload()
    with jobs.finishing(job):
        pass


def _failing(kind: type[lifecycle.Work]) -> Callable[[Job, str, bool], None]:
    return lambda job, cause, _: lifecycle.end(kind.objects.get(pk=job.subject), State.FAILED, cause)


HANDLERS = {
    "training": Handler(train, _failing(Training)),
    "comparison": Handler(compare, _failing(Comparison)),
    "switch": Handler(switch, _failing(Switch)),
    "unload": Handler(unload, lambda job, cause, _: logger.warning("An adapter was not unloaded: %s", cause)),
}
