"""A download's progress, as signs of life."""

from huggingface_hub.utils.tqdm import tqdm

from tool_runtime import pulse


def beating_bar() -> type[tqdm]:
    """The hub's own bar, which beats for this thread whenever bytes arrive on another."""
    beat = pulse.carried(pulse.beat)

    class Bar(tqdm):
        def update(self, n: float | None = 1) -> bool | None:
            if n:
                beat()
            is_shown: bool | None = super().update(n)
            return is_shown

    return Bar
