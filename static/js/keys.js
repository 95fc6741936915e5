// Keyboard shortcuts. The dialog in keys.html lists them.

import { $, $$, onClick } from "./dom.js";
import { cycle, listen, PLAYER_KEYS, press } from "./player_keys.js";

const file = (by) => cycle($$("[data-show]"), (button) => button.closest("[aria-current=true]"), by);

listen({
  ...PLAYER_KEYS,
  "/": press("#ask-mode"),
  t: press("#tool-mode"),
  "?": press("#show-keys"),
  "]": () => file(1),
  "[": () => file(-1),
  u: press("#add-files"),
  s: press("#find"),
});
// After a click with the mouse, Space should play, and not press that button again.
onClick("#case button", (button, event) => event.detail && button.blur());
onClick("#show-keys", () => $("#keys").showModal());
