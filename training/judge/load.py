"""From a judge's name to the judge."""

import os

from analysis.policies.endpoint import Endpoint, is_url
from training.judge.base import Judge
from training.judge.served import ServedJudge
from training.judge.small import SmallJudge
from training.judge.yes_no import DEFAULT, YesNo


def load_judge(spec: str) -> Judge:
    """`spec` is an endpoint's URL, `local`, or the hub name or folder of a FLAN-T5 model."""
    spec = spec.strip()
    if is_url(spec):
        key_name = "VTO_JUDGE_API_KEY"
        return ServedJudge(Endpoint(spec, os.environ.get("VTO_JUDGE_MODEL"), os.environ.get(key_name), key_name))
    model = YesNo(DEFAULT if spec == "local" else spec)
    return SmallJudge(model.name, model.log_odds)
