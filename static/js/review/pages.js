// The queue, new items, the rules and a case's review page. Each control is one call of the API.

import { api } from "../api.js";
import { $, $$, onClick, showProblem } from "../dom.js";
import { lastSaid, openItem, rememberFilter, takeBack, takeNext } from "./next.js";

const trying = (act) => async (...given) => {
  $("#problems").replaceChildren();
  try {
    await act(...given);
  } catch (error) {
    showProblem(error.message);
  }
};

function tell(text) {
  $("#problems").replaceChildren(Object.assign(document.createElement("p"), { className: "notice", role: "status", textContent: text }));
}

function onSubmit(selector, handle) {
  $(selector)?.addEventListener("submit", (event) => {
    event.preventDefault();
    trying(handle)(event.target, event.submitter);
  });
}

onClick("[data-next]", trying(async () => (await takeNext()) || tell("Nothing here is waiting for you.")));
onClick("[data-post]", trying(async ({ dataset }) => {
  const answer = await api("POST", dataset.post, JSON.parse(dataset.body ?? "{}"));
  if ("opens" in dataset) openItem(answer);
  else location.reload();
}));
for (const select of $$("[data-assign]")) {
  select.addEventListener("change", trying(async () => {
    await api("POST", `/review/items/${select.dataset.assign}/assign`, { username: select.value }).catch((error) => {
      select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.defaultSelected));
      throw error;
    });
    location.reload();
  }));
}

if ($("#filter")) {
  rememberFilter(location.search);
  $("#filter").addEventListener("change", () => $("#filter").submit());
  if (lastSaid) tell(`${lastSaid} Nothing else is waiting for you.`);
  document.addEventListener("keydown", (event) => {
    if (event.key === "u" && !event.ctrlKey && !event.metaKey && !event.target.closest("input, select")) trying(takeBack)();
  });
}

$("#write-case")?.addEventListener("change", ({ target }) => {
  for (const files of $$("fieldset[data-case]")) files.hidden = files.disabled = files.dataset.case !== target.value;
});
onSubmit("#write", async (form, button) => {
  const [data, drafted] = [new FormData(form), button.value === "drafted"];
  const body = { case: data.get("case"), files: data.getAll("files"), questions: data.get("questions").split("\n"), drafted };
  form.inert = true;
  const [first] = await api("POST", "/review/items", body).finally(() => (form.inert = false));
  if (drafted) location.assign("/review/?state=preparing");
  else openItem(await api("POST", `/review/items/${first.id}/take`));
});
onSubmit("#rules", async (form) => {
  const value = (input) => (input.type === "checkbox" ? input.checked : input.valueAsNumber);
  await api("POST", "/review/rules", Object.fromEntries([...form.querySelectorAll("input")].map((input) => [input.name, value(input)])));
  tell("The rules are saved.");
});
