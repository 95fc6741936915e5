// A click on a citation shows its moment in the player.

import { $$, onClick } from "./dom.js";
import { player } from "./player.js";

export function setUpCitations(showFile) {
  onClick("[data-cite]", (element) => {
    const cited = JSON.parse(element.dataset.cite);
    for (const other of $$(".cited")) other.classList.remove("cited");
    element.classList.add("cited");
    showFile(cited.file);
    const others = [...(element.closest(".step, .report")?.querySelectorAll("[data-cite]:not(.cited)") ?? [])];
    const isBeside = ({ file, at, hazard }) => file === cited.file && at === cited.at && hazard === cited.hazard;
    player.seek(cited.at, { ...cited, beside: others.map((other) => JSON.parse(other.dataset.cite)).filter(isBeside) });
  });
  onClick("[data-seek]", ({ dataset }) => {
    showFile(dataset.in);
    player.seek(Number(dataset.seek));
  });
}
