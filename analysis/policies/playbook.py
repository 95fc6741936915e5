"""The policy that needs no language model: it works through the agenda."""

from analysis.episode import Episode
from analysis.next_call import next_call
from analysis.questions.intents import warm_up
from analysis.report import report
from analysis.turns import render_answer, render_call


class Playbook:
    name = "playbook"

    def warm_up(self) -> None:
        warm_up()

    def write(self, episode: Episode) -> str:
        decision = next_call(episode)
        return render_call(decision) if decision else render_answer(report(episode, self.name).answer)
