// The list of footage: adding, ticking and removing files, and choosing the one that the player shows.

import { api } from "./api.js";
import { $, $$, onClick, showProblem } from "./dom.js";
import { chosenFiles, droppedFiles } from "./folders.js";
import { player } from "./player.js";
import { Uploads } from "./uploads.js";

const page = $("#case");
const uploads = new Uploads(page.dataset.case);
const unticked = new Set();

const idOf = (element) => element.closest(".file").dataset.file;

/** Show this file if it can be shown, or else the first that can. Also restores what the server's list leaves out. */
export function showFile(id = player.file?.file) {
  const viewable = $$(".file[data-kind]");
  const shown = viewable.find((entry) => idOf(entry) === id) ?? viewable[0];
  for (const entry of $$(".file")) {
    entry.ariaCurrent = String(entry === shown);
    entry.classList.toggle("sending", uploads.sending.has(idOf(entry)));
    entry.querySelector("input").checked = !unticked.has(idOf(entry));
  }
  player.show(shown?.dataset ?? null);
}

/** The files for the next question; null means all of them. */
export async function tickedFiles() {
  await uploads.announced;
  if (!unticked.size) return null;
  const { files } = await api("GET", `/cases/${page.dataset.case}`);
  return files.map(({ id }) => id).filter((id) => !unticked.has(id));
}

const complain = (error) => showProblem(error.message);

onClick("#add-files, #stage-empty", () => $("#file-input").click());
onClick("#add-folder", () => $("#folder-input").click());
onClick("[data-show]", (button) => showFile(idOf(button)));
onClick(".file input", (box) => (box.checked ? unticked.delete(idOf(box)) : unticked.add(idOf(box))));
onClick("[data-retry]", (button) => api("POST", `/files/${idOf(button)}/retry`).catch(complain));
onClick("[data-remove]", (button) => {
  const { name, state } = button.closest(".file").dataset;
  if (state === "refused" || confirm(`Remove ${name} from this case?`)) api("DELETE", `/files/${idOf(button)}`).catch(complain);
});

for (const input of $$("#file-input, #folder-input")) {
  input.addEventListener("change", () => {
    uploads.add(chosenFiles(input));
    input.value = "";
  });
}
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  page.classList.add("dropping");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || page.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  page.classList.remove("dropping");
  droppedFiles(event.dataTransfer).then((files) => uploads.add(files), complain);
});
