// Drag a box on the player.

import { $ } from "./dom.js";
import { player } from "./player.js";

const [sketch, outline] = ["#sketch", "#sketch rect"].map($);
let start = null;
let onDrawn = null;
let drawnOn = null;

const frame = () => `${player.file?.file} ${player.time}`;

function pixelAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(sketch.getScreenCTM().inverse());
  const within = (value, most) => Math.round(Math.min(Math.max(value, 0), most));
  return [within(x, player.file.width), within(y, player.file.height)];
}

function stretchTo(event) {
  const [[xa, ya], [xb, yb]] = [start, pixelAt(event)];
  const [x, y, width, height] = [Math.min(xa, xb), Math.min(ya, yb), Math.abs(xa - xb), Math.abs(ya - yb)];
  for (const [name, value] of Object.entries({ x, y, width, height })) outline.setAttribute(name, value);
  return width && height ? [x, y, x + width, y + height] : null;
}

/** `handle` is given x1, y1, x2, y2 in the picture's pixels. */
export function startSketch(handle) {
  onDrawn = handle;
  outline.setAttribute("width", 0);
  sketch.classList.add("drawing");
  sketch.toggleAttribute("hidden", false);
}

export function endSketch() {
  start = onDrawn = null;
  sketch.classList.remove("drawing");
  sketch.toggleAttribute("hidden", true);
}

sketch.addEventListener("pointerdown", (event) => {
  if (!player.file) return;
  player.step(0);
  sketch.setAttribute("viewBox", `0 0 ${player.file.width} ${player.file.height}`);
  sketch.setPointerCapture(event.pointerId);
  start = pixelAt(event);
});
sketch.addEventListener("pointermove", (event) => start && stretchTo(event));
sketch.addEventListener("pointerup", (event) => {
  const box = start && stretchTo(event);
  start = null;
  if (!box) return;
  onDrawn(box);
  [onDrawn, drawnOn] = [null, frame()];
  sketch.classList.remove("drawing");
});
player.addEventListener("change", () => !onDrawn && drawnOn !== frame() && endSketch());
