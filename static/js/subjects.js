// The page of a case's subjects.

import { api } from "./api.js";
import { $, onClick } from "./dom.js";
import { complain, onDecision, placeOf, refresh, startSearch } from "./sightings.js";

const refreshAll = () => refresh(() => ["subjects"]);
const sectionOf = (element) => element.closest("[data-subject]");
const change = (method, section, body) => api(method, `/subjects/${section.dataset.subject}`, body).then(refreshAll).catch(complain);

onClick("[data-rename]", (button) => {
  const name = prompt("Name of this subject", sectionOf(button).ariaLabel);
  if (name !== null) change("PATCH", sectionOf(button), { name });
});
onClick("[data-remove]", (button) => {
  if (confirm(`Remove ${sectionOf(button).ariaLabel} and all its sightings?`)) change("DELETE", sectionOf(button));
});
onClick("[data-more]", (button) => {
  const like = placeOf(button.closest(".moment"));
  startSearch({ like, case: $("#subjects").dataset.case, subject: sectionOf(button).dataset.subject }).catch(complain);
});
onClick("[data-picture]", (button) => {
  button.disabled = true;
  api("POST", `/sightings/${button.dataset.picture}/picture`)
    .then(({ name }) => location.assign(`/cases/${$("#subjects").dataset.case}/?${new URLSearchParams({ about: name })}`))
    .catch(complain)
    .finally(() => (button.disabled = false));
});
onDecision(refreshAll);
