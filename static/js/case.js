// A case's page: follows one run and one file, and applies what the socket sends.

import { api } from "./api.js";
import { setUpAsking } from "./ask.js";
import { setUpToolForm } from "./by_hand.js";
import { setUpCitations } from "./citations.js";
import { $, fill, onClick, parse, showProblem } from "./dom.js";
import { showFile } from "./files.js";
import { showLinked } from "./find.js";
import { player } from "./player.js";
import { connect } from "./socket.js";
import "./keys.js";
import "./timeline.js";

const [page, transcript, steps, outcome] = ["#case", "#transcript", "#steps", "#outcome"].map($);
const caseId = page.dataset.case;
const firstRun = page.dataset.run || null;
let runId = firstRun;
let fileId = null;

const showing = () => ({ run: runId, file: fileId, after: steps.children.length });
const tell = connect(`/ws/cases/${caseId}/`, showing, apply);

function apply(update) {
  if (update.run !== runId || update.file !== fileId) return; // the server starts afresh when it hears of the change
  const following = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 60;
  const hadReport = Boolean($(".report"));
  for (const { number, html } of update.steps) if (number === steps.children.length + 1) steps.append(...parse(html));
  for (const [name, html] of Object.entries(update.regions)) fill(document.getElementById(name), html);
  if (following && !hadReport) showLatest();
  settle();
}

function showLatest() {
  if ($("[data-call-again]")) transcript.scrollTop = 0; // run by hand, so its one step is what was asked for
  else transcript.scrollTop = $(".report") ? outcome.offsetTop - 12 : transcript.scrollHeight;
}

function settle() {
  $("#follow-up").hidden = !$("#question [data-followable]");
  showFile();
}

function showRun(id) {
  if (id === runId) return;
  runId = id;
  for (const region of [steps, outcome, $("#question"), $("#timeline")]) region.replaceChildren();
  player.seek(player.time); // drops the other run's boxes
  settle();
  tell();
}

function goToRun(id) {
  history.pushState(null, "", `?run=${id}`);
  showRun(id);
}

player.addEventListener("change", () => {
  const shown = player.file?.file ?? null;
  if (shown === fileId) return;
  fileId = shown;
  $("#timeline").replaceChildren();
  tell();
});
addEventListener("popstate", () => showRun(new URLSearchParams(location.search).get("run") ?? firstRun));

onClick("a[data-run]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goToRun(link.dataset.run);
});
onClick("[data-cancel]", () => api("POST", `/runs/${runId}/cancel`).catch((error) => showProblem(error.message)));

setUpCitations(showFile);
setUpAsking(caseId, () => runId, goToRun);
setUpToolForm(caseId, () => runId, goToRun);
settle();
showLatest();
showLinked();
