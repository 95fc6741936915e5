// From one item to the next. The tab remembers the queue's filter, and what was last finished.

import { api } from "../api.js";

export const openItem = ({ id }) => location.assign(`/review/items/${id}/`);

export function rememberFilter(search) {
  const filter = new URLSearchParams(search);
  if (!["open", "submitted"].includes(filter.get("state"))) filter.delete("state");
  sessionStorage.setItem("review-filter", filter);
}

/** Whether there was one. */
export async function takeNext() {
  const item = await api("POST", `/review/next?${sessionStorage.getItem("review-filter") ?? ""}`);
  if (item.id) openItem(item);
  return Boolean(item.id);
}

/** `said` is shown on the next page. With `undoable`, that item can be taken back from there. */
export async function moveOn(said, undoable = null) {
  sessionStorage.setItem("review-last", JSON.stringify({ said, undoable }));
  if (!(await takeNext().catch(() => false))) location.assign(`/review/?${sessionStorage.getItem("review-filter") ?? ""}`);
}

const last = JSON.parse(sessionStorage.getItem("review-last"));
sessionStorage.removeItem("review-last");

export const lastSaid = last ? `The last item was ${last.said.toLowerCase()}${last.undoable ? " Press U to take it back." : ""}` : "";

export async function takeBack() {
  if (last?.undoable) openItem(await api("POST", `/review/items/${last.undoable}/reopen`));
}
