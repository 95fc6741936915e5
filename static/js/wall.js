// Up to four cameras, kept on one clock. Times are seconds since 1970.

import { $, INTO_FRAME_S } from "./dom.js";

const STILL_SIDE_PX = 960;
/** While playing, a video this far off is moved. One that is nearer catches up by its speed. */
const JUMP_S = 0.5;
const IN_STEP_S = 0.02;

export const endOf = (clip) => clip.start + clip.duration_s;

class Tile {
  clip = null;
  #unplayable = new Set();

  constructor(camera, clips, caseId) {
    Object.assign(this, { camera, clips, caseId });
    this.element = $("#tile").content.firstElementChild.cloneNode(true);
    [this.video, this.still, this.note, this.link] = ["video", "img", "p", "a"].map((name) => this.element.querySelector(name));
    this.element.ariaLabel = camera;
    this.video.addEventListener("error", () => this.clip && this.#unplayable.add(this.clip));
  }

  get #isVideo() {
    return Boolean(this.clip?.playable) && !this.#unplayable.has(this.clip);
  }

  /** Whether the others must wait for it. */
  get isLoading() {
    return this.#isVideo && (this.video.seeking || this.video.readyState < 2);
  }

  show(time, speed) {
    const clip = this.clips.findLast((each) => each.start <= time && time < endOf(each)) ?? null;
    const at = clip ? time - clip.start : 0;
    const inGap = clip?.gaps.some(([from, to]) => from < at && at < to);
    if (clip !== this.clip) this.#load(clip);
    this.video.hidden = !this.#isVideo || inGap;
    this.still.hidden = !clip || this.#isVideo || inGap || !this.still.naturalWidth;
    const words = !clip ? "No footage at this time" : inGap ? "Gap in the recording" : "";
    if (this.note.textContent !== words) this.note.textContent = words;
    const label = clip ? `${this.camera} · ${clip.name}${this.#isVideo ? "" : " · stills"}` : this.camera;
    if (this.link.textContent !== label) this.link.textContent = label;
    this.link.href = `/cases/${this.caseId}/${clip ? `?file=${clip.file_id}&at=${at.toFixed(3)}` : ""}`;
    if (this.#isVideo) this.#steer(at, speed);
    else if (clip) this.#showStill(at);
    this.element.ariaBusy = String(this.isLoading || (Boolean(clip) && !this.#isVideo && !this.still.complete));
  }

  #load(clip) {
    this.clip = clip;
    this.still.removeAttribute("src");
    if (this.#isVideo) this.video.src = `/files/${clip.file_id}/proxy`;
    else this.video.removeAttribute("src");
    this.video.load();
  }

  #steer(at, speed) {
    const { video } = this;
    if (!speed) video.pause();
    if (!video.readyState || video.seeking) return;
    const target = Math.min(at + INTO_FRAME_S, video.duration);
    const behind = target - video.currentTime;
    if (Math.abs(behind) > (speed ? JUMP_S * Math.max(speed, 1) : this.isWaiting ? JUMP_S : INTO_FRAME_S / 2)) video.currentTime = target;
    if (!speed) return;
    video.playbackRate = speed * (Math.abs(behind) < IN_STEP_S ? 1 : 1 + Math.min(Math.max(2 * behind, -0.5), 0.5));
    if (video.paused && !video.ended) video.play().catch(() => {}); // a pause or a new file may overtake it
  }

  #showStill(at) {
    const address = `/files/${this.clip.file_id}/frame?at=${at.toFixed(3)}&side=${STILL_SIDE_PX}`;
    if (this.still.complete && this.still.getAttribute("src") !== address) this.still.src = address;
  }
}

export class Wall extends EventTarget {
  tiles = [];
  time = 0;
  speed = 1;
  playing = false;
  #drawnAt = 0;

  constructor(caseId) {
    super();
    this.caseId = caseId;
    requestAnimationFrame((now) => this.#tick(now));
  }

  get clips() {
    return this.tiles.flatMap((tile) => tile.clips);
  }

  /** `cameras` maps each name to its clips. */
  showCameras(cameras) {
    const old = new Map(this.tiles.map((tile) => [tile.camera, tile]));
    const isSame = (tile, clips) => JSON.stringify(tile?.clips) === JSON.stringify(clips);
    this.tiles = [...cameras].map(([name, clips]) => (isSame(old.get(name), clips) ? old.get(name) : new Tile(name, clips, this.caseId)));
    for (const tile of old.values()) if (!this.tiles.includes(tile)) tile.show(-Infinity, 0); // frees its connection
    $("#wall").replaceChildren(...this.tiles.map((tile) => tile.element));
  }

  #tick(now) {
    const isWaiting = this.playing && this.tiles.some((tile) => tile.isLoading);
    if (this.playing && !isWaiting) this.#advance((Math.min(now - this.#drawnAt, 250) / 1000) * this.speed);
    this.#drawnAt = now;
    for (const tile of this.tiles) {
      tile.isWaiting = isWaiting;
      tile.show(this.time, this.playing && !isWaiting ? this.speed : 0);
    }
    this.dispatchEvent(new Event("tick"));
    requestAnimationFrame((next) => this.#tick(next));
  }

  /** Time that none of the cameras recorded is skipped. */
  #advance(seconds) {
    const ahead = this.clips.filter((clip) => endOf(clip) > this.time + seconds);
    if (ahead.length) this.time = Math.max(this.time + seconds, Math.min(...ahead.map((clip) => clip.start)));
    else this.playing = false;
  }
}
