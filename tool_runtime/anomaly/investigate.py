"""The five stages, in order, over one file."""

from dataclasses import dataclass, replace

from tool_runtime.anomaly.clips import Judge, Judgement, clips_of
from tool_runtime.anomaly.events import evidence_of
from tool_runtime.anomaly.judge import EmbeddingJudge
from tool_runtime.anomaly.memory import Cases, usual_margins
from tool_runtime.anomaly.perceive import perceive
from tool_runtime.anomaly.plan import places_in, plan_for, rules_asked_for, unplanned
from tool_runtime.anomaly.reflect import Reflection
from tool_runtime.anomaly.rules import load_rules
from tool_runtime.anomaly.served import ServedJudge
from tool_runtime.footage import Footage
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.server import Server

VIEWS = 10
VIEWS_AN_HOUR = 30
"""Reflection stops after `VIEWS` closer views, and this many more for each hour."""
MOST_SERVED_CLIPS = 200


@dataclass(frozen=True)
class Stages:
    """Each can be switched off, to measure what it adds."""

    planning: bool = True
    reflection: bool = True
    memory: bool = True


ALL_STAGES = Stages()


def investigate(footage: Footage, place: str | None, text: str | None, stages: Stages = ALL_STAGES) -> Evidence:
    samples, rules = footage.samples, [rule for rule in load_rules() if rule.enabled]
    asked = rules_asked_for(text, rules)
    if not (rules := rules or asked):
        return Evidence(0.0, doubt="every anomaly rule is switched off")
    setting = perceive(footage, places_in(rules), place)
    plan = plan_for(setting, samples.embeddings, rules, asked) if stages.planning else unplanned([*asked, *rules])
    notes = [
        f"Setting: {setting}.",
        f"Plan: look for {', '.join(plan.kinds)}. Where unsure, zoom in on the movement and brighten what is dark.",
    ]

    whole_file = footage.index.samples
    usual = usual_margins(plan.margins(whole_file.embeddings)[whole_file.rows], footage.probe.duration_s)
    by_embeddings = EmbeddingJudge(plan, usual if stages.memory else None)
    judgements = by_embeddings.first(clips_of(samples))
    judge: Judge = by_embeddings
    if server := Server.configured():
        judge = served = ServedJudge(server, footage, setting, plan)
        judgements, note = _ask(served, judgements, stages.memory)
        notes.append(f"{server.model} {note}")

    if stages.reflection:
        most_views = VIEWS + int(VIEWS_AN_HOUR * (footage.span[1] - footage.span[0]) / 3600)
        reflection = Reflection(footage, judge, Cases() if stages.memory else None, most_views)
        doubtful = sorted((j for j in judgements if j.verdict == "insufficient"), key=lambda j: -j.score)
        settled = {first: reflection.on(first) for first in doubtful}
        judgements = [settled.get(judgement, judgement) for judgement in judgements]
        notes += reflection.notes
    return replace(evidence_of(footage, judgements), notes=notes, models={"vision": server.model} if server else {})


def _ask(served: ServedJudge, judgements: list[Judgement], remember: bool) -> tuple[list[Judgement], str]:
    """The served model judges the most suspicious clips in which anything moves, and the most suspicious of all."""
    ranked = sorted(judgements, key=lambda judgement: -judgement.score)
    worthwhile = [ranked[0], *(j for j in ranked[1:] if not j.clip.is_still or j.verdict != "normal")]
    chosen = set(worthwhile[:MOST_SERVED_CLIPS])
    answers: dict[Judgement, Judgement] = {}
    for judgement in filter(chosen.__contains__, judgements):
        answers[judgement] = served.first(judgement, list(answers.values()) if remember else [])
    note = f"judged {len(chosen) - served.unreadable} of {len(judgements)} clips, and the embedder judged the rest."
    if served.unreadable:
        note += f" {served.unreadable} of its replies could not be read."
    return [answers.get(judgement, judgement) for judgement in judgements], note
