// Boxes and skeletons over the player.

import { $ } from "./dom.js";
import { shape } from "./svg.js";

const overlay = $("#overlay");

const drawn = ({ boxes, skeleton }) => [
  ...boxes.map(([x, y, width, height]) => shape("rect", { x, y, width, height })),
  ...Object.entries(skeleton).map(([part, d]) => shape("path", { class: part, d })),
];

/** `cited.beside` holds other findings in the same frame, which are drawn fainter. */
export function drawOverlay(cited, file) {
  overlay.classList.toggle("hazard", Boolean(cited?.hazard));
  if (!cited) return overlay.replaceChildren();
  overlay.setAttribute("viewBox", `0 0 ${file.width} ${file.height}`);
  overlay.replaceChildren(...drawn(cited), shape("g", { class: "aside" }, ...cited.beside.flatMap(drawn)));
}
