from pathlib import Path

import pytest

from analysis.episode import Episode
from analysis.policies.base import PolicyError
from analysis.policies.served import ServedModel
from analysis.records import Decision
from analysis.turns import parse
from tests.analysis.llama import llama_server
from tests.analysis.world import World, asking, looks_of
from tool_runtime.tools.registry import tools


def test_an_untrained_model_on_llama_cpp_can_only_write_valid_turns(tmp_path: Path) -> None:
    name = '院子 "east" <1>.mp4'
    world = World(looks_of(name), tools=tools())
    episode = Episode("Is there a fire?", asking("detect_fire_smoke", media=name), world.looks, world.tools)
    shown = Decision(thought="I need the place.", tool="recognize_scene", input={"media": name})
    episode = episode.after(shown, world.observe(shown, []))

    with llama_server(tmp_path, api_key="sesame") as url:
        with pytest.raises(PolicyError, match=r"401.*VTO_POLICY_API_KEY"):
            ServedModel(url, "any", "wrong").write(episode)
        turn = ServedModel(url, api_key="sesame").write(episode)

    decision = parse(turn)
    assert decision, turn
    assert tools()[decision.tool].arguments.model_validate(decision.input).media_names == [name]
