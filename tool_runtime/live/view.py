"""Judge one view, the whole picture or a zone, a sample at a time."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from tool_runtime.fire import sweep
from tool_runtime.fire.signs import Signs
from tool_runtime.index import change
from tool_runtime.live.armed import Hands
from tool_runtime.live.online import PERCEIVED_FRAMES, Online
from tool_runtime.live.orders import Wants
from tool_runtime.live.recent import Look, samples_of
from tool_runtime.live.reports import Sighting
from tool_runtime.live.things import things_in
from tool_runtime.media.upright import Rgb
from tool_runtime.models.embedder import embedder
from tool_runtime.tools.hints import HINT_SCORE
from tool_runtime.tools.registry import tools
from tool_runtime.vision.regions import area, around, crop

FLOOR_S = 5.0
"""Even a picture that seems still is judged afresh this often, since smoke creeps and a fallen person lies still."""
QUIET_AFTER_S = 3.0
ZOOM_EVERY_S = 1.9
USUAL_LOOKS = 60
CONFIRMING_LOOKS = 3
SURE_SCORE = 0.9


class ViewJudge:
    def __init__(self, wants: Wants) -> None:
        self._wants = wants
        with_site_rules = "anomaly" in wants.hazards
        self._online = Online(wants.events, with_site_rules) if with_site_rules or wants.events else None
        self._hands = Hands() if "weapon" in wants.hazards else None
        self._looks: deque[Look] = deque(maxlen=PERCEIVED_FRAMES)
        self._fire_margins: deque[float] = deque(maxlen=USUAL_LOOKS)
        self._kinds: set[str] = set()
        self._cells = self._embedded_cells = np.empty(0, np.int16)
        self._embedded_s = self._changed_s = self._zoomed_s = float("-inf")

    @property
    def is_quiet(self) -> bool:
        return bool(self._looks) and self._looks[-1].at_s - self._changed_s >= QUIET_AFTER_S

    def see(self, at_s: float, rgb: Rgb, is_hurried: bool, is_alone: bool) -> list[Sighting]:
        """A picture that `is_alone` has no other to confirm it."""
        is_fresh = self._look(at_s, rgb)
        if not is_fresh and self.is_quiet:
            return []
        sightings = list(self._glances(is_alone))
        if "fire" in self._wants.hazards:
            sightings[:0] = self._fire()
        if self._wants.things and is_fresh:
            sightings += things_in(rgb, self._wants.things)
        if self._online:
            sightings += self._online.judge(list(self._looks), may_reflect=not is_hurried)
        # What was just seen is not kept waiting for this slower look.
        if self._hands and not (is_hurried or self.is_quiet) and (is_alone or not self._is_news(sightings)):
            sightings += self._hands.sightings(self._looks, is_alone)
        self._kinds = {sighting.kind for sighting in sightings}
        return sightings

    def _is_news(self, sightings: list[Sighting]) -> bool:
        return any(sighting.kind not in self._kinds for sighting in sightings)

    def _look(self, at_s: float, rgb: Rgb) -> bool:
        """The gate compares with the last picture embedded, not the last one seen, so that slow change adds up."""
        cells = change.cells_of(rgb)
        is_first = not self._looks or self._looks[-1].rgb.shape != rgb.shape
        if is_first:
            self._looks.clear()
        moved = change.changed(cells if is_first else self._cells, cells)
        if is_first or change.changed(self._embedded_cells, cells).any():
            self._changed_s = at_s
        is_fresh = self._changed_s == at_s or at_s - self._embedded_s >= FLOOR_S
        if is_fresh:
            self._embedded_s, self._embedded_cells = at_s, cells
        embedding = embedder().embed_pictures([rgb])[0] if is_fresh else self._looks[-1].embedding
        self._looks.append(Look(at_s, rgb, embedding, moved, change.glowing(cells) & (moved | is_first)))
        self._cells = cells
        return is_fresh

    def _glances(self, is_alone: bool) -> Iterator[Sighting]:
        """A hint counts when it is sure, or comes twice in three looks."""
        samples = samples_of(list(self._looks)[-CONFIRMING_LOOKS:])
        for tool in tools().values():
            if tool.glance and tool.hazard in self._wants.hazards and tool.hazard not in (None, "fire", "anomaly"):
                *earlier, score = tool.glance(samples).tolist()
                is_confirmed = is_alone or score >= SURE_SCORE or max(earlier, default=0) >= HINT_SCORE
                if score >= HINT_SCORE and is_confirmed:
                    yield Sighting(str(tool.hazard), str(tool.hazard), score, f"the picture suggests {tool.subject}")

    def _fire(self) -> Iterator[Sighting]:
        """As in the tool: one whole frame is enough, and a suspicious change is cut out and judged alone."""
        look = self._looks[-1]
        signs, where = Signs.of(look.embedding[None]), "the picture"
        score = signs.scores().item()
        self._fire_margins.append(signs.margins.item())
        suspicion = self._fire_margins[-1] - np.median(self._fire_margins) + sweep.GLOW_BONUS * look.glow.any()
        suspect = look.glow if look.glow.any() else look.moved
        if score < HINT_SCORE and suspect.any() and suspicion >= sweep.LEAST_SUSPICION:
            region = around(change.box_xyxy_norm(suspect), sweep.ZOOM_GROWTH, sweep.LEAST_ZOOM_SIDE)
            if area(region) <= sweep.LARGEST_ZOOM_AREA and look.at_s - self._zoomed_s >= ZOOM_EVERY_S:
                signs, where = Signs.in_pictures([crop(look.rgb, region)]), "a close view of what changed"
                score, self._zoomed_s = signs.scores(cropped=True).item(), look.at_s
        if score >= HINT_SCORE:
            label = "fire" if signs.flaming.item() else "smoke"
            yield Sighting("fire", label, score, f"{where} suggests {label}")
