"""Random faults on a real site: python -m benchmarks.faults --faults 200 --seed 1

In each round six activities are in flight, and ten faults strike one upon another with no wait for the site to recover.
Each activity is let go during one of them. Then the invariants of tests/faults are checked. The seed fixes the faults,
their targets and their pauses, though not how far the site has got when each strikes.
"""

import argparse
import os
import random
import time
from collections import Counter
from contextlib import nullcontext

from tests.faults import stack
from tests.faults.activities import Activity
from tests.faults.drill import Drill
from tests.faults.faults import FAULTS

PER_ROUND = 10
LONGEST_S = 2.0


def strike(drill: Drill, count: int, names: list[str], chance: random.Random) -> list[str]:
    """The faults that struck. A hang is left out if its target has already been set aside."""
    workers = [activity for activity in drill.activities if activity.role != "web"]
    let_go_at = {activity: chance.randrange(count) for activity in drill.activities}
    let_go_at[chance.choice(workers)] = count - 1
    struck = []
    for place in range(count):
        name, pause_s = chance.choice(names), chance.uniform(0, LONGEST_S)
        target = chance.choice([each for each in workers if let_go_at[each] >= place])
        can_strike = name != "hang_tool" or _is_under_way(drill, target)
        with FAULTS[name](drill.stack, [target]) if can_strike else nullcontext():
            for activity in drill.activities:
                if let_go_at[activity] == place:
                    activity.let_go()
            time.sleep(pause_s)
        struck += [name] * can_strike
    return struck


def _is_under_way(drill: Drill, activity: Activity) -> bool:
    drill.stack.wait_until(lambda: activity.gate.holding() or activity.ending(), f"the {activity.name} to go on")
    return activity.gate.holding() > 0


def run(drill: Drill, count: int, seed: int) -> None:
    chance, started = random.Random(seed), time.monotonic()
    names = [name for name in FAULTS if name != "fill_disk" or drill.stack.has_own_disk]
    faults, endings = Counter[str](), Counter[str]()
    while (left := count - faults.total()) > 0:
        drill.begin()
        faults.update(struck := strike(drill, min(left, PER_ROUND), names, chance))
        print(f"{faults.total()} faults, the last: {' '.join(struck)}", flush=True)
        for activity in drill.activities:
            endings[f"{activity.name}: {drill.check(activity).cause or 'went on'}"] += 1
        drill.check_site()
        print(f"  all is well after {time.monotonic() - started:.0f} s, load {os.getloadavg()[0]:.1f}", flush=True)
    print(f"Nothing is lost of {len(drill.stack.kept)} files, and no job is stuck.")
    for name, times in (*sorted(faults.items()), *sorted(endings.items())):
        print(f"{times:4} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with stack.running() as running:
        run(Drill(running), given.faults, given.seed)


if __name__ == "__main__":
    main()
