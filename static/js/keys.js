// Keyboard shortcuts. The dialog in keys.html lists them.

import { $, $$, onClick } from "./dom.js";
import { player } from "./player.js";

const TYPED_IN = "textarea, select, dialog, input:not([type=checkbox])";

const press = (selector) => () => $(selector).click();

function cycle(elements, isCurrent, by) {
  const place = elements.findIndex(isCurrent);
  const next = elements.at(place < 0 ? Math.min(by, 0) : (place + by) % elements.length);
  next?.closest("details")?.setAttribute("open", "");
  next?.scrollIntoView({ block: "nearest" });
  next?.click();
}

function finding(by) {
  const cards = $$(".finding-card");
  cycle(cards.length ? cards : $$(".step [data-cite]"), (element) => element.matches(".cited"), by);
}

const file = (by) => cycle($$("[data-show]"), (button) => button.closest("[aria-current=true]"), by);

const KEYS = {
  "/": press("#ask-mode"),
  t: press("#tool-mode"),
  "?": press("#show-keys"),
  " ": press("#play"),
  k: press("#play"),
  ",": () => player.file && player.step(-1),
  ".": () => player.file && player.step(1),
  arrowleft: (event) => player.seek(player.time - (event.shiftKey ? 10 : 1)),
  arrowright: (event) => player.seek(player.time + (event.shiftKey ? 10 : 1)),
  "+": press("#zoom-in"),
  "=": press("#zoom-in"),
  "-": press("#zoom-out"),
  n: () => finding(1),
  p: () => finding(-1),
  "]": () => file(1),
  "[": () => file(-1),
  m: press("#sound"),
  f: press("#full-screen"),
  u: press("#add-files"),
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  const busy = event.key === " " ? `${TYPED_IN}, button, input, summary` : TYPED_IN;
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest(busy)) return;
  event.preventDefault();
  action(event);
});
// After a click with the mouse, Space should play, and not press that button again.
onClick("#case button", (button, event) => event.detail && button.blur());
onClick("#show-keys", () => $("#keys").showModal());
