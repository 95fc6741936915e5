// The search page: asking, pinning, and following the indexing.

import { api } from "./api.js";
import { $, onClick } from "./dom.js";
import { complain, onDecision, placeOf, refresh, startSearch } from "./sightings.js";

const POLL_MS = 2000;
const EXAMPLES = { words: "red van at the gate", plate: "Any part of it, such as AB12. ? is one unknown character, * is any number" };
const REGIONS = ["coverage", "pin-to", "results", "rest", "nearest"];

const [form, sought] = ["#search", "#sought"].map($);
const path = `/searches/${sought?.dataset.search}`;
const refreshAll = () => refresh(() => REGIONS);
let behind = false;

/** Results stay still under the pointer, so that a click pins the one that was meant. */
function regionsToFollow() {
  behind = Boolean($(".moment button:is(:hover, :focus-visible)"));
  return behind ? [] : REGIONS;
}

async function follow() {
  if (behind || $("[data-pending]")) await refresh(regionsToFollow).catch(() => {}); // the next turn tries again
  setTimeout(follow, POLL_MS);
}

const hint = () => (form.elements.text.placeholder = EXAMPLES[form.elements.kind.value]);
form.elements.kind.addEventListener("change", hint);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { kind, text, case: where } = Object.fromEntries(new FormData(form));
  $("#problems").replaceChildren();
  startSearch({ [kind]: text, case: where || null }).catch(complain);
});

onClick("[data-pin]", (button) => {
  const result = button.closest(".moment");
  const { file, ...place } = placeOf(result);
  const subject = (result.dataset.case === sought.dataset.case && $("#pin-to select").value) || null;
  api("POST", `${path}/pins`, { file_id: file, ...place, subject }).then(refreshAll).catch(complain);
});
onClick("[data-indexing]", ({ dataset }) => api(dataset.indexing, `${path}/indexing`).then(refreshAll).catch(complain));
onClick("[data-everywhere]", () => startSearch({ like: placeOf(sought), subject: $("#pin-to select").value || null }).catch(complain));
onClick("[data-index-case]", (button) =>
  api("POST", `/cases/${button.dataset.indexCase}/indexing`)
    .then(() => button.replaceWith("Indexing goes on in the background."))
    .catch(complain),
);
onDecision(refreshAll);
hint();
follow();
