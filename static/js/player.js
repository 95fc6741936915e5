// Shows one file: as video once the server has a copy that browsers play, and until then as stills.

import { $, clock, INTO_FRAME_S, realTime } from "./dom.js";
import { drawOverlay } from "./overlay.js";

const STILL_SIDE_PX = 1600;

const [video, still, note] = ["#stage video", "#stage img", "#stage-note"].map($);

class Player extends EventTarget {
  /** The data attributes of the file's entry in the list. */
  file = null;
  time = 0;
  #cited = null;
  #unplayable = false;
  #stillFailed = false;

  constructor() {
    super();
    for (const name of ["seeking", "seeked", "pause", "loadeddata"]) video.addEventListener(name, () => this.#draw());
    video.addEventListener("loadedmetadata", () => this.#showFrame());
    video.addEventListener("play", () => this.#follow());
    video.addEventListener("error", () => {
      this.#unplayable = true;
      this.#showFrame();
    });
    for (const name of ["load", "error"]) {
      still.addEventListener(name, () => {
        this.#stillFailed = name === "error";
        this.#showFrame();
      });
    }
  }

  get duration() {
    return Number(this.file?.duration ?? 0);
  }

  get #isVideo() {
    return this.file?.kind === "video" && this.file.proxy === "ready" && !this.#unplayable;
  }

  show(file) {
    const before = this.file;
    this.file = file && { ...file };
    if (before?.file !== file?.file) {
      [this.time, this.#cited] = [0, null];
      still.removeAttribute("src");
    } else if (before?.proxy === file?.proxy) {
      return this.#draw();
    }
    this.#unplayable = false;
    if (this.#isVideo) video.src = `${this.#address}/proxy`;
    else video.removeAttribute("src");
    video.load();
    this.#showFrame();
  }

  seek(seconds, cited = null) {
    this.time = Math.min(Math.max(seconds, 0), this.duration);
    this.#cited = cited;
    if (cited) video.pause();
    this.#showFrame();
  }

  step(frames) {
    video.pause();
    this.seek(this.time + (frames * this.duration) / this.file.frames);
  }

  toggle() {
    if (!this.#isVideo) return;
    if (video.paused) video.play().catch(() => {}); // a pause or a new file may overtake it
    else video.pause();
  }

  #follow() {
    if (video.paused) return;
    this.#cited = null;
    this.time = video.currentTime;
    this.#draw();
    requestAnimationFrame(() => this.#follow());
  }

  get #address() {
    return this.file.address ?? `/files/${this.file.file}`;
  }

  get #stillAddress() {
    const { kind, proxy } = this.file;
    if (kind === "picture" && proxy === "ready") return `${this.#address}/proxy`;
    return `${this.#address}/frame?at=${this.time}&side=${STILL_SIDE_PX}`;
  }

  #showFrame() {
    if (this.#isVideo) {
      if (video.readyState) video.currentTime = this.time + INTO_FRAME_S;
    } else if (this.file && still.complete && still.getAttribute("src") !== this.#stillAddress) {
      still.src = this.#stillAddress; // one at a time: when it has loaded, this is asked again
    }
    this.#draw();
  }

  #draw() {
    const { file } = this;
    video.hidden = !this.#isVideo;
    still.hidden = !file || this.#isVideo || this.#stillFailed;
    $("#stage-empty").hidden = Boolean(file);
    $("#controls").hidden = file?.kind !== "video";
    $("#play").disabled = !this.#isVideo;
    $("#play").textContent = video.paused ? "Play" : "Pause";
    $("#clock").value = `${clock(this.time, 2)} / ${clock(this.duration)}`;
    $("#playing").textContent = file?.name ?? "";
    $("#real-time").textContent = file?.start ? realTime(Number(file.start) + this.time, file.zone) : "";
    note.textContent = this.#note();
    note.hidden = !note.textContent;
    const arrived = this.#isVideo ? video.readyState > 1 && !video.seeking : still.complete && !this.#stillFailed;
    $("#stage").ariaBusy = String(Boolean(this.#cited) && !arrived && !this.#stillFailed);
    drawOverlay(arrived ? this.#cited : null, file);
    this.dispatchEvent(new Event("change"));
  }

  #note() {
    const cited = this.#cited && `${this.#cited.label}${this.duration ? ` at ${clock(this.time, 2)}` : ""}`;
    if (!this.file || this.#isVideo) return cited ?? "";
    if (this.#stillFailed) return "This frame cannot be shown.";
    if (this.file.kind === "picture") return cited ?? "";
    const why = this.file.proxy === "pending" ? "Stills, until playback is ready" : "Stills only: this video cannot be played here";
    return cited ? `${cited} · ${why}` : why;
  }
}

export const player = new Player();

video.addEventListener("click", () => player.toggle());
$("#play").addEventListener("click", () => player.toggle());
$("#frame-back").addEventListener("click", () => player.step(-1));
$("#frame-on").addEventListener("click", () => player.step(1));
$("#speed").addEventListener("change", ({ target }) => (video.playbackRate = video.defaultPlaybackRate = target.value));
$("#sound").addEventListener("click", ({ target }) => {
  video.muted = !video.muted;
  target.ariaPressed = String(!video.muted);
});
$("#full-screen").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : $("#viewer").requestFullscreen(),
);
