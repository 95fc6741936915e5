// The page on which all of a case's cameras lie on one clock, and their clocks are set.

import { api } from "./api.js";
import { $, $$, onClick, ownZone, realTime } from "./dom.js";
import { Lanes } from "./lanes.js";
import { complain, refresh } from "./sightings.js";
import { endOf, Wall } from "./wall.js";

const MOST_SHOWN = 4;
const POLL_MS = 4000;
/** An activity that began less than this long ago is the present one. */
const SAME_MOMENT_S = 0.05;

const section = $("#timeline-of-case");
const wall = new Wall(section.dataset.case);
const lanes = new Lanes(seek, toggleCamera);
let [cameras, shown] = [new Map(), []];
let stepping = Promise.resolve();

function seek(time) {
  const clips = [...cameras.values()].flat();
  wall.time = Math.min(Math.max(time, Math.min(...clips.map((clip) => clip.start))), Math.max(...clips.map(endOf)) - 0.001);
  $("#wall-note").textContent = "";
}

function showCameras(names) {
  shown = names.slice(-MOST_SHOWN);
  wall.showCameras([...cameras].filter(([name]) => shown.includes(name)));
  lanes.tick(shown);
}

/** A fifth camera takes the place of the one that was ticked first. */
function toggleCamera(name) {
  showCameras(shown.includes(name) ? shown.filter((other) => other !== name) : [...shown, name]);
}

async function load() {
  const clips = await api("GET", `/cases/${section.dataset.case}/timeline`);
  section.hidden = !clips.length;
  const known = cameras;
  cameras = Map.groupBy(clips, (clip) => clip.camera);
  const added = [...cameras.keys()].filter((name) => !known.has(name));
  showCameras([...shown.filter((name) => cameras.has(name)), ...added].slice(0, MOST_SHOWN));
  if (!clips.length) return clips;
  lanes.show(cameras, clips[0].zone);
  lanes.tick(shown);
  seek(wall.time);
  return clips;
}

/** When a clip next shows another frame, going one way. Null if it never does. */
async function nextFrame(clip, way) {
  const [isBefore, isAfter] = [wall.time < clip.start, wall.time >= endOf(clip)];
  if (isBefore || isAfter) return way === "on" ? (isBefore ? clip.start : null) : isAfter ? endOf(clip) - 0.001 : null;
  const { at_s } = await api("GET", `/files/${clip.file_id}/step?at=${(wall.time - clip.start).toFixed(6)}&way=${way}`);
  return at_s === null ? null : clip.start + at_s;
}

/** To the nearest new frame on any camera shown, by true timestamps, so that none is passed over. */
async function step(way) {
  wall.playing = false;
  const times = (await Promise.all(wall.clips.map((clip) => nextFrame(clip, way)))).filter((time) => time !== null);
  if (times.length) seek(way === "on" ? Math.min(...times) : Math.max(...times));
}

function skip(way) {
  const starts = wall.clips.flatMap((clip) => clip.activity.map(([from]) => clip.start + from));
  const onward = starts.filter((start) => way * (start - wall.time) > SAME_MOMENT_S).sort((a, b) => way * (a - b));
  if (onward.length) seek(onward[0]);
  else $("#wall-note").textContent = `No ${way > 0 ? "later" : "earlier"} activity begins on the cameras shown.`;
}

async function save(form) {
  const { camera, start, zone, correction_s, whole_camera } = Object.fromEntries(new FormData(form));
  const body = { camera, start: start.trim() || null, zone: zone.trim(), correction_s: Number(correction_s), whole_camera: Boolean(whole_camera) };
  const problem = form.querySelector(".problem");
  try {
    await api("POST", `/files/${form.dataset.file}/clock`, body);
    problem.hidden = true;
    await update();
  } catch (error) {
    [problem.textContent, problem.hidden] = [error.message, false];
  }
}

function offerZone() {
  for (const input of $$(".clock [name=zone]")) input.value ||= ownZone();
}

async function update() {
  await Promise.all([refresh(() => ["untimed", "clock-forms"]), load()]);
  offerZone();
}

async function followArrivals() {
  if ($(".clock[data-pending]") && !$(".clock:focus-within")) await update().catch(() => {}); // the next turn tries again
  setTimeout(followArrivals, POLL_MS);
}

const KEYS = { " ": "#play", k: "#play", ",": "#frame-back", ".": "#frame-on", n: "#activity-on", p: "#activity-back", "+": "#zoom-in", "=": "#zoom-in", "-": "#zoom-out" };
document.addEventListener("keydown", (event) => {
  const busy = event.key === " " ? "form, select, input, button" : "form, select";
  if (event.ctrlKey || event.metaKey || event.altKey || section.hidden || event.target.closest(busy)) return;
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (way) seek(wall.time + way * (event.shiftKey ? 10 : 1));
  else if (KEYS[event.key]) $(KEYS[event.key]).click();
  else return;
  event.preventDefault();
});
onClick("#wall-controls button", (button, event) => event.detail && button.blur());
onClick("#play", () => (wall.playing = !wall.playing));
onClick("#frame-back, #frame-on", ({ id }) => (stepping = stepping.then(() => step(id.split("-")[1])).catch(complain)));
onClick("#activity-back, #activity-on", ({ id }) => skip(id === "activity-on" ? 1 : -1));
onClick("#zoom-in, #zoom-out", ({ id }) => lanes.zoom(id === "zoom-in" ? 3 : 1 / 3));
onClick("[data-start]", ({ form, dataset }) => {
  form.elements.start.value = dataset.start;
  form.requestSubmit();
});
$("#speed").addEventListener("change", ({ target }) => (wall.speed = Number(target.value)));
$("#clock-forms").addEventListener("submit", (event) => {
  event.preventDefault();
  save(event.target);
});
wall.addEventListener("tick", () => {
  if (section.hidden || !lanes.zone) return;
  const [now, play] = [realTime(wall.time, lanes.zone), wall.playing ? "Pause" : "Play"];
  if ($("#now").value !== now) $("#now").value = now;
  if ($("#play").textContent !== play) $("#play").textContent = play;
  lanes.follow(wall.time);
});

offerZone();
const given = new URLSearchParams(location.search);
const linked = (await load().catch(complain))?.find((clip) => clip.file_id === given.get("file"));
if (linked) {
  if (!shown.includes(linked.camera)) toggleCamera(linked.camera);
  seek(linked.start + (Number(given.get("at")) || 0));
}
followArrivals();
