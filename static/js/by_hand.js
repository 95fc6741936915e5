// The form for running one tool by hand. The server makes its fields from the tool's schema.

import { api } from "./api.js";
import { readArguments, writeArguments } from "./arguments.js";
import { $, $$, onClick, parse } from "./dom.js";
import { showFile } from "./files.js";
import { player } from "./player.js";
import { endSketch, startSketch } from "./sketch.js";

const [form, tool, fields, problem] = ["#by-hand", "#tool", "#tool-fields", "#tool-problem"].map($);

const fileList = () => $$(".file:not([data-state=refused], [data-state=failed])").map(({ dataset }) => dataset.file).join();

function say(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

function showMode(byHand) {
  [form.hidden, $("#ask").hidden] = [!byHand, byHand];
  [$("#tool-mode").ariaPressed, $("#ask-mode").ariaPressed] = [String(byHand), String(!byHand)];
  endSketch();
}

export function setUpToolForm(caseId, currentRun, onStarted) {
  let [busy, latest, listed, awaited] = [false, 0, null, {}];

  /** Without `input`, the same tool's fields are made anew, and keep what they hold. */
  async function loadFields(input) {
    const request = ++latest;
    listed = fileList();
    if (input) [awaited, fields.inert] = [{ media: player.file?.name, ...input }, true];
    endSketch();
    try {
      const response = await fetch(`/cases/${caseId}/tools/${encodeURIComponent(tool.value)}/`, { redirect: "error" });
      if (!response.ok) throw new Error();
      const html = await response.text();
      if (request !== latest) return;
      const held = fields.inert ? awaited : readArguments(form);
      fields.replaceChildren(...parse(html));
      writeArguments(form, held);
      fields.inert = false;
      say("");
    } catch {
      if (request === latest) say("This tool's form could not be fetched. Reload the page.");
    }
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
  tool.addEventListener("change", () => {
    const { media, start_s, end_s, query } = readArguments(form);
    loadFields({ ...(media && { media }), start_s, end_s, query });
  });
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
  onClick("[data-playhead]", ({ dataset }) => writeArguments(form, { [dataset.playhead]: player.time }));
  onClick("[data-draw]", (button) => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    if (button.ariaPressed === "false") return endSketch();
    startSketch((box) => {
      writeArguments(form, { [button.dataset.draw]: box, media: player.file.name, start_s: player.time });
      button.ariaPressed = "false";
    });
  });
}
