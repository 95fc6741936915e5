// The ruler, playhead, scrubbing and zoom. The server draws the lanes.

import { $, clock } from "./dom.js";
import { player } from "./player.js";

const TICKS_S = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
const LEAST_TICK_PX = 64;
const MOST_ZOOM = 128;

const [view, sheet, ruler, playhead] = ["#timeline-window", "#timeline-sheet", "#ruler", "#playhead"].map($);
let zoom = 1;
let ruled = { duration: 0, time: 0 };

const percent = (seconds) => `${(100 * seconds) / (player.duration || 1)}%`;

function drawRuler() {
  const every = TICKS_S.find((seconds) => (seconds * ruler.clientWidth) / player.duration >= LEAST_TICK_PX);
  const count = every ? Math.ceil(player.duration / every - 0.5) : 0; // a label needs room to its right
  const ticks = Array.from({ length: count }, (_, number) => {
    const tick = document.createElement("span");
    tick.textContent = clock(number * every, every < 1 ? 1 : 0);
    tick.style.left = percent(number * every);
    return tick;
  });
  ruler.replaceChildren(...ticks);
}

function keepPlayheadInView() {
  const shownPx = view.clientWidth - ruler.offsetLeft;
  const fromEdgePx = playhead.offsetLeft - view.scrollLeft;
  if (fromEdgePx < 0 || fromEdgePx > shownPx) view.scrollLeft = playhead.offsetLeft - shownPx / 2;
}

function zoomTo(factor) {
  zoom = Math.min(Math.max(factor, 1), MOST_ZOOM);
  sheet.style.width = `calc(var(--label) + ${zoom} * (100% - var(--label)))`;
  drawRuler();
  keepPlayheadInView();
}

function scrub(event) {
  const { left, width } = ruler.getBoundingClientRect();
  player.seek(((event.clientX - left) / width) * player.duration);
}

player.addEventListener("change", () => {
  view.hidden = $("#legend").hidden = !player.file;
  playhead.hidden = !player.duration;
  playhead.style.left = percent(player.time);
  if (ruled.duration !== player.duration) zoomTo(1);
  else if (ruled.time !== player.time && zoom > 1) keepPlayheadInView();
  ruled = { duration: player.duration, time: player.time };
});
sheet.addEventListener("pointerdown", (event) => {
  if (!event.target.closest(".track") || event.target.closest("[data-cite]")) return;
  sheet.setPointerCapture(event.pointerId);
  scrub(event);
});
sheet.addEventListener("pointermove", (event) => sheet.hasPointerCapture(event.pointerId) && scrub(event));
$("#zoom-in").addEventListener("click", () => zoomTo(zoom * 2));
$("#zoom-out").addEventListener("click", () => zoomTo(zoom / 2));
new ResizeObserver(drawRuler).observe(ruler);
