// A form with data-api="METHOD /path" is sent as JSON. Then each data-live element is read again from the server.

import { api } from "./api.js";
import { $, $$, localise } from "./dom.js";

const POLL_MS = 1000;
const READERS = {
  seconds: (text) => Number(text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0).toFixed(6)),
  number: Number,
  json: JSON.parse,
  optional: String,
};

/** A checkbox with a value adds it to a list. A field with data-as is null when empty. */
export function bodyOf(form, submitter) {
  const body = {};
  for (const field of form.elements) {
    const { name, value, type, dataset } = field;
    if (!name || field.disabled || (type === "submit" && field !== submitter)) continue;
    if (type !== "checkbox") body[name] = dataset.as ? (value ? READERS[dataset.as](value) : null) : value;
    else if (field.hasAttribute("value")) body[name] = [...(body[name] ?? []), ...(field.checked ? [value] : [])];
    else body[name] = field.checked;
  }
  return body;
}

export function showOn(form, message) {
  form.querySelector(":scope > .problem")?.remove();
  if (!message) return;
  const textContent = message[0].toUpperCase() + message.slice(1);
  form.append(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent }));
}

async function refresh() {
  const response = await fetch(location.href);
  if (response.status >= 500) return; // the next poll tries again
  if (!response.ok || response.redirected) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  localise(fresh);
  for (const stale of $$("[data-live]")) {
    const element = fresh.getElementById(stale.id);
    if (!element || element.isEqualNode(stale)) continue;
    const hadFocus = stale.contains(document.activeElement);
    stale.replaceWith(element);
    if (hadFocus) element.querySelector("button")?.focus({ preventScroll: true });
  }
}

// One at a time, so that an export is never asked for before the choices made ahead of it have arrived.
let queue = Promise.resolve();
const inTurn = (task) => (queue = queue.then(task).catch(() => {}));

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.api || event.defaultPrevented) return;
  event.preventDefault();
  const [method, path] = form.dataset.api.split(" ");
  const body = bodyOf(form, event.submitter);
  if (form.ariaBusy && event.submitter) return;
  form.ariaBusy = "true";
  inTurn(async () => {
    try {
      await api(method, path, body);
    } catch (error) {
      return showOn(form, error.message);
    } finally {
      form.ariaBusy = null;
    }
    showOn(form, "");
    form.dispatchEvent(new Event("sent"));
    await ("then" in form.dataset ? location.assign(form.dataset.then) : refresh());
  });
});

document.addEventListener("change", ({ target }) => target.form?.matches("[data-at-once]") && target.form.requestSubmit());

(async function poll() {
  if ($("[data-pending]")) await inTurn(refresh);
  setTimeout(poll, POLL_MS);
})();
