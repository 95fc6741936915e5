// The forms that dock under the steps: a thought, a call, and the note that returns an item.

import { readArguments } from "../arguments.js";
import { $, $$ } from "../dom.js";
import { player } from "../player.js";
import { endSketch } from "../sketch.js";
import { fields, form, say, setUpFields, tool } from "../tool_form.js";
import { address, inTurn, save, session } from "./session.js";

const PAUSE_MS = 600;

const [thought, why] = ["#thought", "#call-thought"].map($);
const loader = setUpFields(`${address}/tools`);
let target = null;
let typing = null;

export const isOpen = () => Boolean($(".dock:not([hidden])"));

function show(dock, field) {
  closeForms();
  dock.hidden = false;
  field.focus();
  $(".entry[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

export function closeForms() {
  saveThought();
  for (const dock of $$(".dock")) dock.hidden = true;
  document.activeElement.blur();
  endSketch();
}

function saveThought() {
  if (typing === null) return;
  clearTimeout(typing);
  typing = null;
  const edit = { ...target, thought: thought.value };
  inTurn(() => save(edit));
}

export function openThought(step) {
  show($("#reword"), thought);
  target = { op: "reword", path: session.path, step: session.selected };
  thought.value = step.thought;
}

/** `edit` lacks the call. `step` is the one being changed, if any. */
export function openCall(title, edit, step) {
  show(form, tool);
  target = { path: session.path, ...edit };
  $("#call-title").textContent = title;
  why.value = why.defaultValue = step?.thought ?? "";
  if (step) tool.value = step.tool;
  if (tool.selectedIndex < 0) [tool.selectedIndex, why.value] = [0, ""];
  loader.load(step?.input ?? {});
}

export function openReturn(send) {
  show($("#return"), $("#return-note"));
  $("#return").onsubmit = () => inTurn(() => send($("#return-note").value));
}

async function runCall() {
  await loader.loaded;
  if (form.hidden || fields.inert || !form.reportValidity()) return;
  const input = readArguments(form);
  if (!input.media) return say("Tick the footage to run it on.");
  try {
    await save({ ...target, tool: tool.value, input, thought: why.value });
  } catch (error) {
    return say(`Not run: ${error.message}`);
  }
  session.selected = target.step ?? target.after + 1;
  closeForms();
  session.dispatchEvent(new Event("change"));
}

thought.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(saveThought, PAUSE_MS);
});
thought.addEventListener("blur", saveThought);
addEventListener("beforeunload", (event) => typing !== null && event.preventDefault());
// The old reason does not fit another tool.
tool.addEventListener("change", () => why.value === why.defaultValue && (why.value = ""));
form.noValidate = true; // until the chosen tool's fields have come
form.addEventListener("submit", () => inTurn(runCall));
$("#reword").addEventListener("submit", closeForms);

for (const dock of $$(".dock")) {
  dock.addEventListener("submit", (event) => event.preventDefault());
  dock.addEventListener("keydown", (event) => {
    const time = event.altKey && { KeyI: "start_s", KeyO: "end_s" }[event.code];
    const skip = event.altKey && { Comma: -1, Period: 1 }[event.code];
    if (time) $(`[data-playhead=${time}]`)?.click();
    else if (skip) player.seek(player.time + skip * (event.shiftKey ? 10 : 1));
    else if (event.key === "Escape") closeForms();
    else if (event.key === "Enter" && !event.isComposing && !event.target.matches("button")) dock.requestSubmit();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
