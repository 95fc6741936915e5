// The small player on the pages of findings and of redaction. It shows originals and blurred clips on the original's clock.

import { showOn } from "./api_forms.js";
import { $, clock, onClick } from "./dom.js";
import { pixelAt, stretch } from "./svg.js";

const [video, still, canvas, outline, form] = ["#viewer video", "#viewer img", "#viewer svg", "#viewer rect", "#boxed"].map($);
let shown = null;
let corner = null;

const now = () => (shown.picture ? 0 : Math.min(Number(shown.from) + video.currentTime, Number(shown.duration)));
const written = (seconds) => clock(seconds, 3);

function show(option, seconds) {
  option.selected = true;
  if (shown?.file !== option.dataset.file) {
    outline.setAttribute("width", 0);
    for (const field of form.querySelectorAll("[name=box], [data-drawn-at]")) field.value = "";
  }
  shown = { ...option.dataset };
  form.elements.file_id.value = shown.file;
  canvas.setAttribute("viewBox", `0 0 ${shown.width} ${shown.height}`);
  [video.hidden, still.hidden] = [Boolean(shown.picture), !shown.picture];
  const element = shown.picture ? still : video;
  if (element.getAttribute("src") !== option.value) element.src = option.value;
  if (!shown.picture) video.currentTime = Math.max(0, seconds - shown.from);
  $("#unplayable").hidden = true;
}

const stretchTo = (event) => stretch(outline, corner, pixelAt(event, canvas, shown));

function setDrawing(drawing) {
  canvas.classList.toggle("drawing", drawing);
  $("#draw").ariaPressed = String(drawing);
  if (drawing) video.pause();
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  corner = pixelAt(event, canvas, shown);
});
canvas.addEventListener("pointermove", (event) => corner && stretchTo(event));
canvas.addEventListener("pointerup", (event) => {
  const box = corner && stretchTo(event);
  corner = null;
  if (!box) return;
  form.elements.box.value = JSON.stringify(box);
  for (const field of form.querySelectorAll("[data-drawn-at=always], [data-drawn-at=empty]:placeholder-shown")) {
    field.value = written(now());
  }
  showOn(form, "");
  setDrawing(false);
});

form.addEventListener("submit", (event) => {
  if (!("needsBox" in form.dataset) || form.elements.box.value) return;
  event.preventDefault();
  showOn(form, "Draw a box on the picture first.");
});
form.addEventListener("sent", () => {
  outline.setAttribute("width", 0);
  form.elements.box.value = "";
});

onClick("#draw", () => setDrawing(!canvas.classList.contains("drawing")));
onClick("[data-now]", (button) => {
  const { form } = button;
  const file = form.dataset.file ?? shown.file;
  showOn(form, file === shown.file ? "" : "The player shows another file. Click this finding's picture first.");
  if (file === shown.file) form.elements[button.dataset.now].value = written(now());
});
onClick("[data-show]", ({ dataset }) => {
  show($(`#source [data-original][data-file="${dataset.show}"]`), Number(dataset.at));
  if (!dataset.box) return;
  const [x, y, x2, y2] = JSON.parse(dataset.box);
  stretch(outline, [x, y], [x2, y2]);
  form.elements.box.value = "";
});
document.addEventListener("change", ({ target }) => {
  if (target.id !== "source") return;
  const [option] = target.selectedOptions;
  show(option, option.dataset.file === shown.file ? now() : 0);
});
for (const element of [video, still]) element.addEventListener("error", () => ($("#unplayable").hidden = false));

// A new preview brings a new list of sources. Stay on the same stretch of the same file.
new MutationObserver(() => {
  const options = [...$("#source").options];
  const same = options.filter(({ dataset }) => dataset.file === shown.file);
  const best = same.find(({ dataset }) => dataset.from <= now() && now() <= dataset.to && !dataset.original);
  const option = best ?? options.find(({ dataset }) => !dataset.original) ?? same[0];
  show(option, option.dataset.file === shown.file ? now() : 0);
}).observe($("#source").parentNode, { childList: true });

show($("#source").options[0], 0);
