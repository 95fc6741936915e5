// All that an annotator can do in the editor. Keys and buttons both end here.

import { $, $$ } from "../dom.js";
import { closeForms, isOpen, openCall, openReturn, openThought } from "./forms.js";
import { moveOn, takeBack } from "./next.js";
import { checkAllIsSaved, hint, inTurn, post, refresh, save, session } from "./session.js";
import { giveScore, isScoring, playerPlace, stopScoring, TRUTH_ACTIONS } from "./truth.js";

const itemId = $("#workbench").dataset.item;
const isEditable = () => session.view.state === "open";
const step = () => session.view.steps[session.selected - 1];
const here = () => ({ path: session.path, step: session.selected });
const onStep = (act) => () => step() && act();

let deaf = false;
let warned = false;

export function select(number, scroll = true) {
  session.selected = Math.max(1, Math.min(number, session.view.steps.length));
  for (const line of $$(".entry")) line.ariaCurrent = String(Number(line.dataset.line) === session.selected);
  if (scroll) $(".entry[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

export function showDiff(shown) {
  [$("#diff").hidden, $("#lines").hidden] = [!shown, shown];
  $("#show-diff")?.setAttribute("aria-pressed", shown);
}

async function leave(verb, body, said, undoable) {
  checkAllIsSaved();
  await post(verb, body);
  deaf = session.isOver = true;
  hint(`${said} Fetching the next item.`);
  await moveOn(said, undoable ? itemId : null);
}

async function finish(wasWarned) {
  const { state, obstacle, first_fault, open_leads } = session.view;
  if (state === "submitted") return leave("approve", {}, "Approved.", true);
  if (state !== "open") return;
  if (first_fault) await showPath(first_fault.path).then(() => select(first_fault.step));
  if (obstacle) return hint(obstacle, "caution");
  if (!open_leads || wasWarned) return leave("submit", { leave_open: open_leads > 0 }, "Submitted.", true);
  warned = true;
  hint("Checks are still open. Press a check's number to make it, 0 for all, or Enter again if none is worth making.", "caution");
}

async function move(by) {
  const to = session.selected + by;
  if (to < 1 || to > session.view.steps.length) return;
  await save({ op: "move", ...here(), to });
  select(to);
}

async function follow(lead) {
  const first = session.view.steps.length + 1;
  await save(lead ? { op: "follow", path: session.path, lead } : { op: "follow_all", path: session.path });
  select(first);
}

function showPath(path) {
  session.path = path;
  return refresh();
}

const insertAfter = (after) => openCall(`New step ${after + 1}`, { op: "insert", after });
const continueAfter = (after) => save({ op: "continue", path: session.path, after });

const EDITS = {
  ...TRUTH_ACTIONS,
  accept: onStep(() => save({ op: "accept", ...here() }).then(() => select(session.selected + 1))),
  reword: onStep(() => openThought(step())),
  change: onStep(() => openCall(`Step ${session.selected}`, { op: "change", ...here() }, step())),
  insert: () => insertAfter(step() ? session.selected : 0),
  insertBefore: () => insertAfter(session.selected - 1),
  delete: onStep(() => save({ op: "delete", ...here() })),
  flag: onStep(() => save({ op: "flag", ...here(), wrong: !step().wrong })),
  rerun: onStep(() => save({ op: "rerun", ...here() })),
  moveUp: () => move(-1),
  moveDown: () => move(1),
  continue: () => continueAfter(session.selected),
  redraft: () => continueAfter(0),
  follow: (_, lead) => follow(lead),
  digit: (_, digit) => (isScoring() ? giveScore(digit) : follow(digit)),
  branch: () => save({ op: "branch", path: session.path }).then(() => showPath(session.view.paths - 1)),
  dropPath: () => save({ op: "drop_path", path: session.path }),
  undo: () => save({ op: "undo" }),
  redo: () => save({ op: "redo" }),
  retry: () => save({ op: "retry" }),
  writeParaphrase: () => $("#paraphrase input").focus(),
};
const ALWAYS = {
  next: () => select(session.selected + 1),
  previous: () => select(session.selected - 1),
  select: (_, number) => select(number, false),
  nextPath: () => showPath((session.path + 1) % session.view.paths),
  path: (_, path) => showPath(path),
  diff: () => $("#show-diff") && showDiff($("#diff").hidden),
  close: () => (isOpen() ? closeForms() : session.view.drafting && save({ op: "stop" })),
  skip: () => leave("skip", {}, "Skipped."),
  sendBack: () => session.view.state === "submitted" && openReturn((note) => leave("return", { note }, "Returned.")),
  takeBack,
};
const THEN_TYPED = ["reword", "change", "insert", "insertBefore", "writeParaphrase", "sendBack"];
const KEEP_FORMS = ["close", "select", "diff", ...Object.keys(TRUTH_ACTIONS)];

export function act(name, argument) {
  if (deaf) return;
  const place = playerPlace();
  if (!KEEP_FORMS.includes(name)) closeForms();
  deaf = THEN_TYPED.includes(name); // until its form has the focus, typing must not be taken for commands
  inTurn(() => {
    if (session.isOver) return;
    const wasWarned = warned;
    if (THEN_TYPED.includes(name)) deaf = false;
    if (name !== "digit") stopScoring();
    warned = false;
    hint("");
    if (name === "finish") return finish(wasWarned);
    if (name in ALWAYS) return ALWAYS[name](place, argument);
    if (!isEditable()) return hint("Only its author can change this item.", "caution");
    if (!(name in TRUTH_ACTIONS)) showDiff(false);
    return EDITS[name](place, argument);
  });
}
