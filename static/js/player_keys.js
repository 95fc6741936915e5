// The keys of the player, for every page that has one.

import { $, $$ } from "./dom.js";
import { player } from "./player.js";

const TYPED_IN = "textarea, select, dialog, input:not([type=checkbox])";

export const press = (selector) => () => $(selector).click();

export function cycle(elements, isCurrent, by) {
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

export const PLAYER_KEYS = {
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
  m: press("#sound"),
  f: press("#full-screen"),
};

export function listen(keys) {
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    const busy = event.key === " " ? `${TYPED_IN}, button, input, summary` : TYPED_IN;
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest(busy)) return;
    event.preventDefault();
    action(event);
  });
}
