// What the pages that show results and sightings share.

import { api } from "./api.js";
import { fill, onClick, showProblem } from "./dom.js";

export const complain = (error) => showProblem(error.message);

/** The file, moment and box that an element stands for. */
export const placeOf = ({ dataset }) => ({ file: dataset.file, at_s: Number(dataset.at), box: JSON.parse(dataset.box) });

export async function startSearch(body) {
  const { id } = await api("POST", "/searches?wait_s=0&most=1", body);
  location.assign(`/search/${id}/`);
}

let turn = 0;

/** Fetch this page again, and take the regions that `ids` gives from it. An answer that was overtaken is dropped. */
export async function refresh(ids) {
  const mine = ++turn;
  const response = await fetch(location.href);
  if (response.redirected || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== turn) return;
  for (const id of ids()) {
    const [region, source] = [document, fresh].map((page) => page.getElementById(id));
    region.hidden = source.hidden;
    fill(region, source.innerHTML);
  }
}

export function onDecision(then) {
  onClick("[data-decide]", (button, { detail }) => {
    if (detail > 1) return; // the second half of a double click on Pin, which was in this place
    const { sighting } = button.closest("[data-sighting]").dataset;
    api("PATCH", `/sightings/${sighting}`, { state: button.dataset.decide }).then(then).catch(complain);
  });
}
