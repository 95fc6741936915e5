// The pages for datasets and training. Forms go to the API, and #live is fetched again while work is under way.

import { api } from "./api.js";
import { $, $$, fill, onClick } from "./dom.js";

const POLL_MS = 1500;
const [said, live] = [$("#said"), $("#live")];
let timer;

function say(text, tone) {
  Object.assign(said, { textContent: text[0].toUpperCase() + text.slice(1), className: `notice ${tone}`, hidden: false });
  said.scrollIntoView({ block: "nearest" });
}

async function refresh() {
  clearTimeout(timer);
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#live");
    fill(live, fresh.innerHTML);
    live.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
  }
  watch();
}

function watch() {
  clearTimeout(timer);
  if (live.hasAttribute("data-busy")) timer = setTimeout(refresh, POLL_MS);
}

const filledIn = (text, answer) => text.replace(/\{(\w+)\}/g, (_, name) => answer[name]);

async function act(button, send, { then, say: words }) {
  [button.disabled, said.hidden] = [true, true];
  try {
    const answer = await send();
    if (then) return location.assign(filledIn(then, answer));
    if (words) say(filledIn(words, answer), "success");
    await refresh();
  } catch (error) {
    say(error.message, "error");
  } finally {
    button.disabled = false;
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (!form.dataset.api) return;
  event.preventDefault();
  const body = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  act(button, () => api(...form.dataset.api.split(" "), body), form.dataset);
});

onClick("#choose-import", () => $("#import").click());
$("#import")?.addEventListener("change", async ({ target: chooser }) => {
  const [file] = chooser.files;
  if (file.size > chooser.dataset.mostBytes) {
    say(`This page takes ${chooser.dataset.mostBytes / 2 ** 20} MiB. Send a larger file with PUT /api/datasets/pool.`, "error");
  } else {
    await act($("#choose-import"), async () => api("PATCH", "/datasets/pool", await file.arrayBuffer()), { say: "{detail}" });
  }
  chooser.value = "";
});

const when = $("#when");
function showWhen() {
  for (const part of $$("[data-when]")) part.hidden = part.disabled = part.dataset.when !== when.value;
  const { api: route, then, label } = when.selectedOptions[0].dataset;
  Object.assign(when.form.dataset, { api: route, then });
  $("#begin").textContent = label;
}
if (when) {
  when.form.elements.zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  when.addEventListener("change", showWhen);
  showWhen();
}

for (const link of $$(".tabs a")) if (location.pathname.startsWith(link.pathname)) link.ariaCurrent = "page";
watch();
