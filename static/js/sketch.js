// Draw a box on the player: drag it, or press Enter, shape it with the arrows, and press Enter again.

import { $ } from "./dom.js";
import { player } from "./player.js";
import { pixelAt, stretch, within } from "./svg.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CELLS = 50;

const [sketch, outline] = ["#sketch", "#sketch rect"].map($);
let start = null;
let keyed = null; // x, y, width and height, in cells
let onDrawn = null;
let drawnOn = null;

const frame = () => `${player.file?.file} ${player.time}`;

const pointer = (event) => pixelAt(event, sketch, player.file);

function holdFrame() {
  player.step(0);
  sketch.setAttribute("viewBox", `0 0 ${player.file.width} ${player.file.height}`);
}

function showKeyed() {
  const [x, y, width, height] = keyed;
  const corner = (across, down) => [Math.round((across * player.file.width) / CELLS), Math.round((down * player.file.height) / CELLS)];
  holdFrame();
  return stretch(outline, corner(x, y), corner(x + width, y + height));
}

function nudge([across, down], resizing) {
  const [x, y, width, height] = keyed;
  keyed = resizing
    ? [x, y, within(width + across, CELLS - x) || 1, within(height + down, CELLS - y) || 1]
    : [within(x + across, CELLS - width), within(y + down, CELLS - height), width, height];
}

function finish(box) {
  if (!box) return;
  onDrawn(box);
  [onDrawn, keyed, drawnOn] = [null, null, frame()];
  sketch.classList.remove("drawing");
}

function onKey(event) {
  const isOurs = event.key === "Enter" || (keyed && event.key in ARROWS);
  if (!isOurs || !onDrawn || !player.file || !event.target.matches("body, [aria-pressed=true]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.key !== "Enter") nudge(ARROWS[event.key], event.shiftKey);
  else if (event.repeat) return;
  else if (keyed) return finish(showKeyed());
  else keyed = [0.4, 0.4, 0.2, 0.2].map((share) => share * CELLS);
  showKeyed();
}

/** `handle` is given x1, y1, x2, y2 in the picture's pixels. */
export function startSketch(handle) {
  [onDrawn, keyed] = [handle, null];
  outline.setAttribute("width", 0);
  sketch.classList.add("drawing");
  sketch.toggleAttribute("hidden", false);
}

export function endSketch() {
  start = keyed = onDrawn = null;
  sketch.classList.remove("drawing");
  sketch.toggleAttribute("hidden", true);
}

sketch.addEventListener("pointerdown", (event) => {
  if (!player.file) return;
  holdFrame();
  sketch.setPointerCapture(event.pointerId);
  start = pointer(event);
});
sketch.addEventListener("pointermove", (event) => start && stretch(outline, start, pointer(event)));
sketch.addEventListener("pointerup", (event) => {
  const box = start && stretch(outline, start, pointer(event));
  start = null;
  finish(box);
});
addEventListener("keydown", onKey, { capture: true }); // ahead of the page's own keys
player.addEventListener("change", () => !onDrawn && drawnOn !== frame() && endSketch());
