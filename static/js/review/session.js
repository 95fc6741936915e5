// The editor's link to the server. Actions run one after another, so quick keys do what slow ones would.

import { api, ApiError } from "../api.js";
import { $, fill } from "../dom.js";
import { player } from "../player.js";
import { openItem } from "./next.js";

export const address = `/review/items/${$("#workbench").dataset.item}`;

/** `view` is what the server last said. `selected` is a step's number. */
export const session = Object.assign(new EventTarget(), { view: JSON.parse($("#view").textContent), path: 0, selected: 1, isOver: false });

let version = session.view.version;
let turn = Promise.resolve();
let refreshAsked = false;
let inFlight = 0;
let unsaved = [];

export function hint(text, tone = "") {
  Object.assign($("#hint"), { textContent: text.charAt(0).toUpperCase() + text.slice(1), className: tone });
}

export function inTurn(task) {
  turn = turn.then(task).catch((error) => hint(error.message, "problem"));
  return turn;
}

/** A POST about the item as this page knows it. */
export const post = (verb, body) => api("POST", `${address}/${verb}`, { version, ...body });

/** Call it in turn. It throws if the edit is refused. One that meets a conflict is kept until the annotator decides. */
export async function save(edit) {
  if (unsaved.length) return keep(edit, $("#conflict-cause").textContent);
  showSaving(1);
  try {
    ({ version } = await post("edits", { edit }));
  } catch (error) {
    if (error.status === 422) throw error;
    keep(edit, error.message);
  } finally {
    showSaving(-1);
  }
  await refresh();
}

export async function refresh() {
  if (session.isOver) return;
  const query = new URLSearchParams({ path: session.path, file: player.file?.name ?? "" });
  const response = await fetch(`${address}/view?${query}`, { redirect: "manual" }).catch(() => null);
  if (!response || response.status >= 500) return; // the socket says so, and asks again
  if (response.status === 409) return showConflict((await response.json()).detail);
  if (!response.ok) return showConflict("This item was withdrawn, or you are signed out.");
  const { regions, ...view } = await response.json();
  // An open form was filled from the older version, so saving it must meet a conflict.
  if (view.version !== version && !$(".dock:not([hidden])") && !unsaved.length) {
    version = view.version;
    hint("This item was changed in another window.", "caution");
  }
  Object.assign(session, { view, path: view.path });
  keepingFocus(() => Object.entries(regions).forEach(([name, html]) => fill(document.getElementById(name), html)));
  $("#conflict").hidden = !unsaved.length;
  showSaving(0);
  session.dispatchEvent(new Event("change"));
}

export function refreshSoon() {
  if (refreshAsked) return;
  refreshAsked = true;
  inTurn(() => {
    refreshAsked = false;
    return refresh();
  });
}

export function checkAllIsSaved() {
  if (unsaved.length) throw new ApiError(409, "First save or discard the edits listed at the top.");
}

function keepingFocus(redraw) {
  const before = document.activeElement;
  redraw();
  const after = !before.isConnected && before.id && document.getElementById(before.id);
  if (!after) return;
  if (before.type === "text" && before.value !== before.defaultValue) after.value = before.value;
  after.focus();
}

function showSaving(change) {
  inFlight += change;
  if ($("#saved")) $("#saved").textContent = unsaved.length ? "Not saved" : inFlight ? "Saving…" : "Saved";
}

function keep(edit, cause) {
  const supersedes = (earlier) => edit.op === "reword" && ["op", "path", "step"].every((key) => earlier[key] === edit[key]);
  unsaved = [...unsaved.filter((earlier) => !supersedes(earlier)), edit];
  showConflict(cause);
}

function describe({ op, step, path, ...rest }) {
  const details = Object.values(rest).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  return Object.assign(document.createElement("li"), { textContent: `Not saved: ${op}${step ? ` step ${step}` : ""} ${details.join(" ")}` });
}

function showConflict(cause) {
  $("#conflict-cause").textContent = cause;
  $("#conflict-retry").textContent = unsaved.length ? "Save mine on top" : "Take it again";
  $("#conflict-discard").hidden = !unsaved.length;
  $("#unsaved").replaceChildren(...unsaved.map(describe));
  $("#conflict").hidden = false;
  showSaving(0);
}

$("#conflict-retry").addEventListener("click", () =>
  inTurn(async () => {
    try {
      const item = await api("POST", `${address}/take`);
      if (!address.endsWith(item.id) || !unsaved.length) return openItem(item);
      version = item.version;
      for (; unsaved.length; unsaved.shift()) ({ version } = await post("edits", { edit: unsaved[0] }));
    } catch (error) {
      return showConflict(error.message);
    }
    await refresh();
  }),
);
$("#conflict-discard").addEventListener("click", () => {
  unsaved = [];
  location.reload();
});
addEventListener("beforeunload", (event) => (unsaved.length || inFlight) && event.preventDefault());
