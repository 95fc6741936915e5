// On a case's page: search from a box drawn on the player, and show the moment that a link points at.

import { $, $$ } from "./dom.js";
import { showFile } from "./files.js";
import { player } from "./player.js";
import { complain, startSearch } from "./sightings.js";
import { endSketch, startSketch } from "./sketch.js";

const [button, note] = ["#find", "#find-note"].map($);

function setDrawing(drawing) {
  button.ariaPressed = String(drawing);
  note.hidden = !drawing;
}

function search(box) {
  setDrawing(false);
  startSearch({ like: { file: player.file.file, at_s: player.time, box }, case: $("#case").dataset.case }).catch(complain);
}

function cancel() {
  if (button.ariaPressed !== "true") return;
  setDrawing(false);
  endSketch();
}

button.addEventListener("click", () => {
  if (button.ariaPressed === "true") return cancel();
  if (!player.file) return;
  player.step(0);
  setDrawing(true);
  startSketch(search);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
player.addEventListener("change", () => (button.hidden = !player.file));

/** A link to the case may point at a moment, or at a picture to ask about. */
export function showLinked() {
  const given = new URLSearchParams(location.search);
  const picture = $$(".file").find(({ dataset }) => dataset.name === given.get("about"));
  if (picture) Object.assign($("#ask textarea"), { value: `Where else does the one in ${picture.dataset.name} appear?` }).focus();
  if (!given.has("file")) return;
  showFile(given.get("file"));
  if (player.file?.file !== given.get("file")) return;
  const [x1, y1, x2, y2] = (given.get("box")?.match(/\d+/g) ?? []).map(Number);
  const boxes = y2 ? [[x1, y1, x2 - x1, y2 - y1]] : [];
  player.seek(Number(given.get("at")) || 0, boxes.length ? { label: "Sighting", boxes, skeleton: {}, beside: [] } : null);
}
