// One lane of real time for each camera, with a ruler above. Times are seconds since 1970.

import { $ } from "./dom.js";
import { shape } from "./svg.js";
import { endOf } from "./wall.js";

const TICKS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400, 604800, 2592000, 31536000];
const LEAST_TICK_PX = 110;
const LEAST_VIEW_S = 5;

export class Lanes {
  #root = $("#lanes");
  #cameras = new Map();
  #whole = [0, 1];
  #view = [0, 1];
  #time = null;

  constructor(onSeek, onTick) {
    const scrub = ({ clientX }) => {
      const { left, width } = this.#root.querySelector("svg").getBoundingClientRect();
      const share = Math.min(Math.max((clientX - left) / width, 0), 1);
      onSeek(this.#view[0] + share * (this.#view[1] - this.#view[0]));
    };
    this.#root.addEventListener("pointerdown", (event) => {
      if (!event.target.closest("svg")) return;
      this.#root.setPointerCapture(event.pointerId);
      scrub(event);
    });
    this.#root.addEventListener("pointermove", (event) => this.#root.hasPointerCapture(event.pointerId) && scrub(event));
    this.#root.addEventListener("change", ({ target }) => onTick(target.value));
    new ResizeObserver(() => this.#draw()).observe(this.#root);
  }

  show(cameras, zone) {
    const clips = [...cameras.values()].flat();
    const whole = [Math.min(...clips.map((clip) => clip.start)), Math.max(...clips.map(endOf))];
    if (String(whole) !== String(this.#whole)) this.#view = whole;
    [this.#cameras, this.#whole, this.zone] = [cameras, whole, zone];
    const lanes = [null, ...cameras.keys()].map((camera) => {
      const lane = $("#lane").content.firstElementChild.cloneNode(true);
      lane.querySelector("bdi").textContent = lane.querySelector("label").title = camera ?? "";
      if (camera === null) lane.querySelector("input").remove();
      else lane.querySelector("input").value = camera;
      return lane;
    });
    this.#root.replaceChildren(...lanes);
    this.#draw();
  }

  tick(shown) {
    for (const box of this.#root.querySelectorAll("input")) box.checked = shown.includes(box.value);
  }

  zoom(factor) {
    this.#centre(Math.max((this.#view[1] - this.#view[0]) / factor, LEAST_VIEW_S));
  }

  follow(time) {
    if (time === this.#time) return;
    this.#time = time;
    if (time < this.#view[0] || time > this.#view[1]) this.#centre(this.#view[1] - this.#view[0]);
    for (const line of this.#root.querySelectorAll(".now")) for (const x of ["x1", "x2"]) line.setAttribute(x, this.#percent(time));
  }

  #centre(length) {
    const [first, last] = this.#whole;
    const start = Math.max(Math.min(this.#time - length / 2, last - length), first);
    this.#view = [start, Math.min(start + length, last)];
    this.#draw();
  }

  #percent(time) {
    return `${(100 * (time - this.#view[0])) / (this.#view[1] - this.#view[0])}%`;
  }

  #bar(kind, start, end, y, height) {
    const [from, to] = [Math.max(start, this.#view[0]), Math.min(end, this.#view[1])];
    return from < to ? shape("rect", { class: kind, x: this.#percent(from), width: this.#percent(this.#view[0] + to - from), y, height }) : [];
  }

  #ruler(widthPx) {
    const [first, last] = this.#view;
    const every = TICKS_S.find((seconds) => (seconds * widthPx) / (last - first) >= LEAST_TICK_PX) ?? last - first;
    const dated = last - first > 43200 && { day: "numeric", month: "short", year: every > 86400 ? "numeric" : undefined };
    const timed = every <= 86400 && { hour: "2-digit", minute: "2-digit", second: every < 60 ? "2-digit" : undefined };
    const format = new Intl.DateTimeFormat("en-GB", { timeZone: this.zone, ...dated, ...timed });
    const ticks = [];
    for (let time = Math.ceil(first / every) * every; time < last; time += every) {
      const x = this.#percent(time);
      ticks.push(shape("line", { class: "tick", x1: x, x2: x, y1: 6, y2: 24 }), shape("text", { x, dx: 4, y: 18 }, format.format(time * 1000)));
    }
    return ticks;
  }

  #draw() {
    const [ruler, ...tracks] = this.#root.querySelectorAll("svg");
    if (!ruler) return;
    const x = this.#percent(this.#time ?? this.#view[0]);
    const now = () => shape("line", { class: "now", x1: x, x2: x, y1: 0, y2: 24 });
    ruler.replaceChildren(...this.#ruler(ruler.clientWidth), now());
    [...this.#cameras.values()].forEach((clips, place) => {
      const bars = clips.flatMap((clip) => [
        this.#bar("recorded", clip.start, endOf(clip), 0, 24),
        ...clip.activity.map(([from, to]) => this.#bar("activity", clip.start + from, clip.start + to, 9, 6)),
        ...clip.gaps.map(([from, to]) => this.#bar("gap", clip.start + from, clip.start + to, 0, 24)),
      ]);
      tracks[place].replaceChildren(...bars.flat(), now());
    });
  }
}
