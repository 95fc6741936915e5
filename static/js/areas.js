// Draw a camera's zones and masks on its picture. The form's hidden field holds them.

import { $ } from "./dom.js";
import { shape } from "./svg.js";

const LEAST_SIDE = 0.01;
const [field, canvas, svg] = [$("#id_areas"), $("#canvas"), $("#canvas svg")];
const areas = { zones: [], masks: [], ...JSON.parse(field.value || "null") };
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const store = () => (field.value = JSON.stringify(areas));

function outline(kind, { box_xyxy_norm: [x1, y1, x2, y2] }) {
  return shape("polygon", { class: kind.slice(0, -1), points: `${x1},${y1} ${x2},${y1} ${x2},${y2} ${x1},${y2}` });
}

function row(kind, area) {
  const word = kind.slice(0, -1);
  const name = make("input", { className: "grow", value: area.name, maxLength: 40, ariaLabel: `Name of the ${word}` });
  name.oninput = () => ((area.name = name.value), store());
  const remove = make("button", { type: "button", className: "quiet", textContent: "Remove" });
  remove.onclick = () => ((areas[kind] = areas[kind].filter((other) => other !== area)), draw());
  const item = make("li", { className: "row" });
  item.append(make("span", { className: "tag", textContent: word }), name, remove);
  return item;
}

function draw() {
  const each = (build) => ["zones", "masks"].flatMap((kind) => areas[kind].map((area) => build(kind, area)));
  svg.replaceChildren(...each(outline));
  $("#areas").replaceChildren(...each(row));
  store();
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((at) => +Math.min(1, Math.max(0, at)).toFixed(3));
}

canvas.onpointerdown = (down) => {
  const [kind, [x, y]] = [$("[name=drawing]:checked").value, pointOf(down)];
  let number = 1;
  while (areas[kind].some(({ name }) => name === `${kind.slice(0, -1)} ${number}`)) number++;
  const area = { name: `${kind.slice(0, -1)} ${number}`, box_xyxy_norm: [x, y, x, y] };
  areas[kind].push(area);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    const [toX, toY] = pointOf(move);
    area.box_xyxy_norm = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
    draw();
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
    const [x1, y1, x2, y2] = area.box_xyxy_norm;
    if (Math.min(x2 - x1, y2 - y1) < LEAST_SIDE) areas[kind].pop();
    draw();
  };
};

const zone = $("#id_zone");
zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
draw();
