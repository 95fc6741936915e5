"""What a version held when it was frozen."""

from collections import Counter

from pydantic import BaseModel

from training.datasets.lines import FORMAT, SPLITS, Line, answer_to_teach
from training.trajectories import Trajectory


class Card(BaseModel):
    format: int = FORMAT
    items: int = 0
    splits: Counter[str] = Counter(dict.fromkeys(SPLITS, 0))
    kinds: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    tools: Counter[str] = Counter()
    """Calls, in the main paths."""
    origins: Counter[str] = Counter()
    cases: int = 0
    files: int = 0
    paraphrases: int = 0
    other_paths: int = 0
    drafted: int = 0
    """Items that a policy wrote first."""
    edited: int = 0
    """Those of them that a reviewer had to change."""
    without_second_person: int = 0
    without_answer: int = 0
    """Items that teach only their calls, since a tool saw wrongly."""
    wording_in_training: Counter[str] = Counter()
    left_out: int = 0

    def add(self, other: "Card") -> None:
        for name, counted in other:
            if isinstance(counted, Counter):
                getattr(self, name).update(counted)
            elif name != "format":
                setattr(self, name, getattr(self, name) + counted)

    def count(self, trajectory: Trajectory, line: Line) -> None:
        self.items += 1
        self.splits[line.split] += 1
        self.kinds[line.kind] += 1
        self.verdicts[line.verdict] += 1
        self.tools.update(step.tool for step in trajectory.steps)
        self.origins[trajectory.origin] += 1
        self.paraphrases += len(trajectory.paraphrases)
        self.other_paths += len(trajectory.other_paths)
        if trajectory.draft is not None or trajectory.origin in ("run", "drafted"):
            self.drafted += 1
            self.edited += trajectory.edited
        self.without_second_person += not trajectory.second_person
        self.without_answer += not answer_to_teach(trajectory)
        if line.wording_in_training:
            self.wording_in_training[line.split] += 1
