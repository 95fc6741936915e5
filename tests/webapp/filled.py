"""A site with every kind of row, laid down in seconds and without any model. No worker may be running meanwhile."""

import json
import random
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time, timedelta
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.utils import timezone
from safetensors.numpy import save_file

from analysis import records
from tests import footage
from tests.webapp import copies
from tests.webapp.cameras import ADDRESS
from tests.webapp.people import FIRE, PASSWORD, work
from tool_runtime.results import Finding, FirstLook, PictureRef, Probe, ToolResult
from tool_runtime.search.rank import plate_query
from tool_runtime.tools.registry import tools
from training.contest import judged
from training.policy_eval import Outcome
from training.progress import Progress
from training.tasks import Grade
from webapp import vault
from webapp.accounts.models import ApiToken, Link, User
from webapp.annotations import approval, intake, leases
from webapp.annotations.models import Feedback, Item, Opening, Rules
from webapp.casework import clocks
from webapp.casework.models import Indexing, Search, Sighting, Subject
from webapp.custody.models import Erasure, Hold, Retention
from webapp.datasets import versions
from webapp.datasets.models import Version, Withdrawal
from webapp.evidence import exports
from webapp.evidence.findings import id_of
from webapp.evidence.models import DrawnBox, Export, Redaction
from webapp.guard.models import Charge, Quotas
from webapp.incidents import access, runs, uploads
from webapp.incidents.models import Case, File, Job, Run
from webapp.incidents.work.investigation import store
from webapp.retraining import registry, trainings
from webapp.retraining.models import Comparison, Pin, Policy, Schedule, Switch, Training
from webapp.retraining.plans import Plan
from webapp.watching.models import Alert, Source

CLIP_S = 3
BOX = (200, 20, 400, 300)
TOOLS = ("detect_fire_smoke", "detect_violence", "detect_fall", "detect_weapon", "detect_anomaly")
SCORES_PER_STEP = 120
"""What a tool gives for a minute of footage. They make up most of a step's size."""
ROLES = {"owner": "analyst", "boss": "admin", "author": "annotator", "approver": "annotator"}


@dataclass(frozen=True)
class Filled:
    """`owner` and `admin` are members of every case, and `author` holds `item`. All have `people.PASSWORD`."""

    owner: User
    admin: User
    author: User
    approver: User
    token: str
    """The owner's."""
    case: Case
    """The one whose files are really there. It is open to review."""
    held_case: Case
    file: File
    upload: File
    """Half of it has come."""
    run: Run
    open_run: Run
    """It waits in the queue."""
    item: Item
    approved_item: Item
    subject: Subject
    sighting: Sighting
    search: Search
    box: DrawnBox
    export: Export
    source: Source
    """Paused, so that nothing connects to it."""
    alert: Alert
    version: Version
    training: Training
    schedule: Schedule
    policy: Policy
    comparison: Comparison


def fill(cases: int = 0, runs_each: int = 2, steps_each: int = 3) -> Filled:
    """Besides two cases, `cases` more that have rows but no files."""
    password = make_password(PASSWORD)
    owner, admin, author, approver = (
        User.objects.create(username=n, role=r, password=password) for n, r in ROLES.items()
    )
    Link.issue(Link.Purpose.INVITE, role="analyst", made_by=admin)
    Rules.objects.create(pk=1, double_percent=0)
    Quotas.objects.create()
    Retention.objects.create(days=3650, closed_only=True)
    source = Source.objects.create(
        name="Yard", place="rtsp://127.0.0.1:8554", sealed_address=vault.seal(ADDRESS), question=FIRE, is_enabled=False
    )
    source.recipients.add(owner)
    source.taken.create(name="old.mp4", signature="1:1", outcome="no alert")
    case = lived_in("Loading bay", [owner, admin], source, 2, steps_each)
    file, (run, second) = case.files.get(), case.runs.order_by("created_at")
    Opening.objects.create(case=case, drawn_until=timezone.now())
    approved = _approved(case.review_items.get(), author, approver)
    export = exports.begin(case, owner, Export.Kind.PDF, redacted=False, remarks="")
    version = versions.freeze(admin)
    work("ingest")
    export.refresh_from_db()
    version.refresh_from_db()
    training, schedule, policy, comparison = _trained(admin, version)
    held_case = access.open_case(owner, "On hold")
    held_case.members.add(admin)
    Hold.objects.create(case=held_case, reason="Asked for by the insurer", placed_by=owner)
    Erasure.objects.create(case_id=held_case.pk, done=True)
    Withdrawal.objects.create(case="another site's", why="its case was deleted", done=True)
    Indexing.objects.create(file=file, kind="vehicle", error="the worker was stopped")
    Redaction.objects.create(case=case)
    if cases:
        add_cases([owner, admin], source, cases, runs_each, steps_each)
    item = _held(_item_of(second), author)
    open_run = runs.ask(case, owner, "Did anyone fall?")
    upload = uploads.begin(case, owner, "arriving.mp4", 2000)
    uploads.receive(upload, 0, [bytes(1000)])
    query = plate_query("AB12").model_dump()
    return Filled(
        *(owner, admin, author, approver, ApiToken.issue(owner, "script")),
        *(case, held_case, file, upload, run, open_run, item, approved),
        subject=case.subjects.get(),
        sighting=file.sightings.get(),
        search=Search.objects.create(user=owner, case=case, kind="plate", text="AB12", query=query, has_asked=True),
        box=DrawnBox.objects.create(file=file, mark={"kind": "blur", "box": BOX, "start_s": 0, "end_s": 1}),
        export=export,
        source=source,
        alert=case.alerts.get(),
        version=version,
        training=training,
        schedule=schedule,
        policy=policy,
        comparison=comparison,
    )


def add_cases(members: Sequence[User], source: Source, count: int, runs_each: int, steps_each: int) -> None:
    copies.of_case(lived_in("Gate", members, source, runs_each, steps_each, keep_file=False), count - 1)


def lived_in(
    title: str, members: Sequence[User], source: Source, runs_each: int, steps_each: int, keep_file: bool = True
) -> Case:
    """A video, finished runs, a subject, reviewed findings, an item to review and an alert."""
    owner, now = members[0], timezone.now()
    case = access.open_case(owner, title)
    case.members.set(members)
    file = _ready_video(case)
    if not keep_file:
        file.path.unlink()
    first, *_ = [_finished_run(file, steps_each, finds=number % 2 == 0) for number in range(runs_each)]
    decided = {"decided_by": owner, "decided_at": now}
    case.reviews.create(id=id_of(first, 0), decision="confirmed", note="Seen on the second camera too", **decided)
    case.reviews.create(own=_finding(file, "open door").model_dump(), added_by=owner)
    place = {"file": file, "start_s": 1, "end_s": 2, "at_s": 1.5, "box": BOX}
    case.subjects.create(name="Man in a coat").sightings.create(basis="drawn", pinned_by=owner, **place)
    Feedback.objects.create(run=first, user=owner, right=False, reason="It is a lamp")
    _item_of(first)
    of_source = {"source": source, "source_name": source.name}
    alert = case.alerts.create(kind="fire", labels=["fire"], reason="flames", at=now, last_at=now, **of_source)
    alert.deliveries.create(body="{}", attempts=1, due_at=None)
    case.excerpts.create(since=now, until=now, state="done", **of_source)
    return case


def _ready_video(case: Case) -> File:
    with tempfile.TemporaryDirectory() as folder:
        clip = footage.people_clip(Path(folder, "yard.mp4"), CLIP_S)
        file = uploads.add_file(case, case.owner, clip, clip.name)
        file.proxy_path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, file.proxy_path)
    file.jobs.all().delete()
    Charge.objects.get_or_create(user=case.owner, file=file)
    probe = Probe(kind="video", duration_s=CLIP_S, width=footage.WIDTH, height=footage.HEIGHT, frames=30)
    file.first_look = FirstLook(media=file.name, probe=probe, activity=_scores(file.name)).model_dump()
    file.probe, file.state, file.proxy = probe.model_dump(), File.State.READY, File.Proxy.READY
    file.save()
    clocks.set_clock(file, "Yard", timezone.now() - timedelta(days=1), "UTC")
    return file


def _finished_run(file: File, step_count: int, finds: bool) -> Run:
    run = Run.objects.create(case=file.case, asked_by=file.uploaded_by, question=FIRE, policy="playbook")
    run.files.add(file)
    Charge.objects.create(user=run.asked_by, run=run)
    Pin.objects.create(run=run, policy=registry.built_in("playbook"))
    steps = [step_on(file, number, finds and number == 0) for number in range(step_count)]
    verdict, answer = ("incident", f"Fire found in {file.name}.") if finds else ("clear", "No fire was found.")
    findings = steps[0].result.findings
    for event in (*steps, records.Run(question=FIRE, policy="", verdict=verdict, answer=answer, findings=findings)):
        store(run, event)
    return run


def step_on(file: File, number: int, finds: bool) -> records.Step:
    tool = TOOLS[number % len(TOOLS)]
    result = ToolResult(
        tool=tool,
        status="found" if finds else "not_found",
        summary=f"{'Found' if finds else 'Nothing was found'} in {file.name}, all of which was examined.",
        findings=[_finding(file, "fire").model_copy(update={"hazard": tools()[tool].hazard})] if finds else [],
        pictures=[PictureRef(media=file.name, times_s=[1.5], caption="The highest score")],
        timeline={file.name: _scores(number)},
        examined={file.name: [(0, CLIP_S)]},
        models={"embedder": "a/b@1"},
    )
    return records.Step(thought="The question asks for it.", tool=tool, input={"media": file.name}, result=result)


def _finding(file: File, label: str) -> Finding:
    return Finding(label=label, score=0.9, media=file.name, start_s=1, end_s=2, at_s=1.5, box=BOX)


def _scores(seed: int | str) -> list[tuple[float, float]]:
    chance = random.Random(seed)
    return [(round(CLIP_S * n / SCORES_PER_STEP, 2), round(chance.random() / 3, 3)) for n in range(SCORES_PER_STEP)]


def _item_of(run: Run) -> Item:
    item = intake.of_run(run, Item.Reason.DISPUTED)
    Job.objects.filter(subject=str(item.pk)).delete()
    item.state, item.request = Item.State.OPEN, {}
    item.save()
    return item


def _held(item: Item, user: User) -> Item:
    leases.grant(item, user)
    item.save()
    return item


def _approved(item: Item, author: User, approver: User) -> Item:
    item = approval.submit(_held(item, author).pk, author, item.version, leave_open=True)
    return approval.approve(_held(item, approver).pk, approver, item.version)


def _trained(admin: User, version: Version) -> tuple[Training, Schedule, Policy, Comparison]:
    """The adapter has no weights, so it can be listed and kept, but not run."""
    plan, done = Plan().model_dump(), {"state": "done", "asked_by": admin, "finished_at": timezone.now()}
    schedule = Schedule.objects.create(plan=plan, every="day", at=time(2), counted_from=timezone.now(), enabled=False)
    training = Training.objects.create(plan=plan, version=version, schedule=schedule, **done)
    job = trainings.job_of(training)
    job.policy_folder.mkdir(parents=True, exist_ok=True)
    (job.policy_folder / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": "a/b"}))
    save_file({}, job.policy_folder / "adapter_model.safetensors")
    for step in (1, 2):
        Progress(stage="sft", step=step, steps=2, values={"loss": 1 / step}, seconds_left=0).append_to(
            job.progress_file
        )
    spec = f"training/jobs/{training.pk}/policy"
    policy = training.policy = Policy.objects.create(name=str(training), kind="trained", spec=spec)
    training.save()
    grade = Grade((), 0, True, True, True, complete=True, finished=True, stopped_early=False, verdict=True)
    played = [
        Outcome(task="1", kind="ask", question=FIRE, calls=[], grade=grade, tools=[], verdict="clear", truth="clear")
    ]
    playbook, result = registry.built_in("playbook"), judged(played, played, {})
    comparison = Comparison.objects.create(
        candidate=policy, incumbent=playbook, questions=1, passed=False, result=result, stamps=["", ""], **done
    )
    Switch.objects.create(action="override", policy=playbook, replaced=playbook, reason="To begin with", **done)
    return training, schedule, policy, comparison
