// The question box.

import { api } from "./api.js";
import { $, onClick } from "./dom.js";
import { tickedFiles } from "./files.js";

const [form, box, problem, followUp] = ["#ask", "#ask textarea", "#ask-problem", "#follow-up"].map($);

export function setUpAsking(caseId, currentRun, onAsked) {
  let busy = false;

  async function ask(question, follows = null) {
    if (busy) return;
    busy = problem.hidden = true;
    try {
      const policy = form.elements.policy?.value || null;
      const run = await api("POST", `/cases/${caseId}/runs`, { question, follows, policy, files: await tickedFiles() });
      if (box.value === question) box.value = "";
      box.blur(); // hands the keyboard back to the player
      onAsked(run.id);
    } catch (error) {
      problem.textContent = `Not asked: ${error.message}`;
      problem.hidden = false;
    }
    busy = false;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask(box.value, event.submitter === followUp ? currentRun() : null);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit((event.ctrlKey || event.metaKey) && !followUp.hidden ? followUp : $("#new-question"));
  });
  onClick("[data-suggestion]", (button) => ask(button.textContent));
  onClick("[data-ask-again]", ({ dataset }) => ask(dataset.askAgain, dataset.follows));
}
