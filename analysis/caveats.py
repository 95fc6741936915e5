"""What a report must add because of how its site is set up."""

from analysis.records import Run
from analysis.request import HAZARD_TOOLS
from analysis.wording import listing
from tool_runtime.anomaly.rules import Rule, load_rules, shipped_rules


def kinds_dropped(rules: list[Rule]) -> list[str]:
    """The shipped kinds of event that no rule looks for any more."""
    sought = {rule.kind for rule in rules if rule.enabled}
    return sorted({rule.kind for rule in shipped_rules() if rule.enabled} - sought)


def naming_dropped_rules(report: Run) -> Run:
    """Analysts cannot see the rules, so a report must say where an admin has narrowed them."""
    checked = any(step.tool == HAZARD_TOOLS["anomaly"] and step.result.status != "failed" for step in report.steps)
    if not (checked and (dropped := kinds_dropped(load_rules()))):
        return report
    caveat = f"The site's rules for unusual events leave out {listing(dropped, most=len(dropped))}."
    return report.model_copy(update={"answer": f"{report.answer} {caveat}"})
