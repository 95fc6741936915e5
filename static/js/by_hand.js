// The form for running one tool by hand.

import { api } from "./api.js";
import { readArguments } from "./arguments.js";
import { $, $$, onClick } from "./dom.js";
import { showFile } from "./files.js";
import { endSketch } from "./sketch.js";
import { fields, form, say, setUpFields, tool } from "./tool_form.js";

const fileList = () => $$(".file:not([data-state=refused], [data-state=failed])").map(({ dataset }) => dataset.file).join();

function showMode(byHand) {
  [form.hidden, $("#ask").hidden] = [!byHand, byHand];
  [$("#tool-mode").ariaPressed, $("#ask-mode").ariaPressed] = [String(byHand), String(!byHand)];
  endSketch();
}

export function setUpToolForm(caseId, currentRun, onStarted) {
  const loader = setUpFields(`/cases/${caseId}/tools`);
  let [busy, listed] = [false, null];

  function loadFields(input) {
    listed = fileList();
    loader.load(input);
  }

  async function run() {
    const input = readArguments(form);
    if (!input.media) return say("Tick the footage to run it on.");
    const follows = Object.values(input).some((value) => /^step \d+$/.test(value)) ? currentRun() : null;
    say("");
    try {
      onStarted((await api("POST", `/cases/${caseId}/calls`, { tool: tool.value, input, follows })).id);
      showFile($$(".file").find(({ dataset }) => [input.media].flat().includes(dataset.name))?.dataset.file);
      showMode(false); // the result needs the room
      document.activeElement.blur();
    } catch (error) {
      say(`Not run: ${error.message}`);
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy || fields.inert) return;
    busy = true;
    await run();
    busy = false;
  });
  form.addEventListener("keydown", (event) => event.key === "Escape" && event.target.blur());
  new MutationObserver(() => !form.hidden && listed !== fileList() && loadFields()).observe($("#files"), { childList: true });
  onClick("#ask-mode", () => {
    showMode(false);
    $("#ask textarea").focus();
  });
  onClick("#tool-mode", () => {
    if (form.hidden) loadFields({});
    showMode(true);
    tool.focus();
  });
  onClick("[data-call-again]", ({ dataset }) => {
    const call = JSON.parse(dataset.callAgain);
    tool.value = call.tool;
    showMode(true);
    loadFields(call.input);
  });
}
