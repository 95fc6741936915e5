// The editor's page: keys, buttons, the player, and the socket that says when a worker has more.

import { setUpCitations } from "../citations.js";
import { $, $$, onClick } from "../dom.js";
import { player } from "../player.js";
import { cycle, listen, PLAYER_KEYS, press } from "../player_keys.js";
import { connect } from "../socket.js";
import "../timeline.js";
import { act, select, showDiff } from "./actions.js";
import { lastSaid } from "./next.js";
import { address, hint, refreshSoon, session } from "./session.js";

function showFile(id = player.file?.file) {
  const shown = $$(".file").find(({ dataset }) => dataset.file === id) ?? $(".file");
  const isOther = player.file && shown?.dataset.file !== player.file.file;
  for (const entry of $$(".file")) entry.ariaCurrent = String(entry === shown);
  player.show(shown?.dataset ?? null);
  if (isOther) refreshSoon();
}

function settle() {
  showFile();
  select(session.selected, false);
  showDiff(!$("#diff").hidden);
}

const once = (plain, shifted = plain) => (event) => event.repeat || act(event.shiftKey ? shifted : plain);
const up = (event) => act(event.shiftKey ? "moveUp" : "previous");
const down = (event) => act(event.shiftKey ? "moveDown" : "next");
const file = (by) => () => cycle($$("[data-show]"), (button) => button.closest("[aria-current=true]"), by);

listen({
  ...PLAYER_KEYS,
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, (event) => event.repeat || act("digit", Number(digit))])),
  arrowup: up,
  k: up,
  arrowdown: down,
  j: down,
  a: once("accept"),
  e: once("reword"),
  c: once("change"),
  t: once("insert", "insertBefore"),
  d: once("delete", "removeEvent"),
  delete: once("delete"),
  w: once("flag"),
  r: (event) => once(session.view.state === "open" ? "rerun" : "sendBack")(event),
  g: once("continue", "redraft"),
  b: once("nextPath", "branch"),
  x: once("diff"),
  z: once("undo", "redo"),
  s: once("skip"),
  u: once("takeBack"),
  v: once("verdict"),
  i: once("eventStarts", "addEvent"),
  o: once("eventEnds"),
  h: once("hazard"),
  q: once("score"),
  y: once("approveParaphrase"),
  "/": once("writeParaphrase"),
  escape: once("close"),
  "]": file(1),
  "[": file(-1),
  "?": press("#show-keys"),
});
document.addEventListener("keydown", (event) => {
  if (event.target.closest("a, button, input, select, textarea, summary, dialog")) return;
  if (event.key === "Enter" && $(".dock:not([hidden])")) $(".dock:not([hidden])").requestSubmit();
  else if (event.key === "Enter") once("finish")(event);
  else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) once("undo", "redo")(event);
});

onClick(".entry", (line) => act("select", Number(line.dataset.line)));
onClick("[data-do]", ({ dataset }) => act(dataset.do));
onClick("[data-lead]", ({ dataset }) => act("follow", Number(dataset.lead)));
onClick("[data-path]", ({ dataset }) => act("path", Number(dataset.path)));
onClick("[data-show]", ({ dataset }) => showFile(dataset.show));
onClick("#show-keys", () => $("#keys").showModal());
// After a click with the mouse, Enter should submit and Space should play, and neither press that control again.
onClick("#workbench :is(button, summary, .paraphrase input)", (control, event) => event.detail && control.blur());
setUpCitations(showFile);

session.addEventListener("change", settle);
connect(`/ws${address}/`, () => ({}), refreshSoon);
settle();
hint(lastSaid);
$("#workbench").dataset.ready = "";
