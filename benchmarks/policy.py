"""A local policy's time for a step, against stock `generate`: python -m benchmarks.policy [FOLDER] [QUESTIONS]

Every runtime writes the next turn at each state of the same held-out reference episodes, in order. Stock is the
adapter as PEFT loads it, with the same prompt, and is timed on the first questions only. Loading is left out.
"""

import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from analysis.episode import Episode
from analysis.policies.folder import Folder
from analysis.policies.load import folder_of
from analysis.policies.weights import load_chat, load_writer
from analysis.turns import parse
from training.sandbox import tasks

STOCK_QUESTIONS = 4


def stock(folder: Folder) -> Callable[[Episode], str]:
    model, chat = AutoModelForCausalLM.from_pretrained(folder.model()), load_chat(folder)
    model = PeftModel.from_pretrained(model, folder.path) if folder.base else model

    def write(episode: Episode) -> str:
        ids = torch.tensor([chat.prompt(episode).ids])
        written = model.generate(
            input_ids=ids, attention_mask=torch.ones_like(ids), max_new_tokens=256, do_sample=False
        )
        return chat.text(written[0, ids.shape[1] :])

    return write


def states_of(split: str, count: int) -> list[Episode]:
    return [
        replace(task.episode, steps=task.demonstration[:done])
        for task in tasks(split, count)
        for done in range(len(task.demonstration) + 1)
    ]


def timed(write: Callable[[Episode], str], states: Sequence[Episode]) -> tuple[list[float], list[object]]:
    write(states_of("validation", 1)[0])
    seconds, calls = [], []
    for state in states:
        started = time.perf_counter()
        call = parse(write(state))
        seconds.append(time.perf_counter() - started)
        calls.append(call and (call.tool, call.input))
    return seconds, calls


def main(spec: str = "local", count: str = "15") -> None:
    folder, states = folder_of(spec), states_of("test", int(count))
    baseline, _ = timed(stock(folder), states[: len(states_of("test", STOCK_QUESTIONS))])
    print(f"stock generate: {fmean(baseline):.2f} s a step over {len(baseline)} steps; load {os.getloadavg()[0]:.1f}")
    exact = None
    for name, os.environ["VTO_DEVICE"] in (("torch f32", "torch-cpu"), ("OpenVINO f32", "cpu")):
        seconds, calls = timed(load_writer(folder).write, states)
        exact = exact or calls
        print(
            f"{name}: {fmean(seconds):.2f} s a step over {len(states)} steps, at most {max(seconds):.2f} s;",
            f"{sum(baseline) / sum(seconds[: len(baseline)]):.1f} times stock's speed on its steps;",
            f"{sum(ours != theirs for ours, theirs in zip(calls, exact, strict=True))} calls differ from torch f32;",
            f"load {os.getloadavg()[0]:.1f}",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
