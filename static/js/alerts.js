// Alerts on every page, and the Live pages' regions kept fresh.

import { api } from "./api.js";
import { $, $$, fill, onClick } from "./dom.js";

const RECONNECT_MS = 1000;
const SIGNED_OUT_RECONNECT_MS = 5000;
const SILENCE_MS = 20_000;
const FORBIDDEN = 4403;

const NO_CONTACT = $("#live-lost").textContent;
const SIGNED_OUT = "You are signed out, so alerts cannot reach this page.";

let socket, silence;

function open() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/alerts/`);
  socket.onmessage = ({ data }) => {
    const { signs, banners } = JSON.parse(data);
    $("#live-lost").hidden = true;
    fill($("#live-signs"), signs);
    fill($("#live-banners"), banners);
    const waiting = $("[data-waiting]")?.dataset.waiting;
    document.title = (waiting ? `▲ ${waiting} · ` : "") + document.title.replace(/^▲ \d+ · /, "");
    refresh().catch(() => {}); // the socket tells of a server that is gone
    expectMore();
  };
  socket.onclose = ({ code }) => lost(code === FORBIDDEN);
  expectMore();
}

function expectMore() {
  clearTimeout(silence);
  silence = setTimeout(lost, SILENCE_MS, false);
}

/** It always tries again: signing in, or changing a password, in another tab gives this one a new session. */
function lost(isSignedOut) {
  clearTimeout(silence);
  socket.onclose = socket.onmessage = null;
  socket.close();
  $("#live-lost").hidden = false;
  const notice = isSignedOut ? SIGNED_OUT : NO_CONTACT;
  if ($("#live-lost").textContent !== notice) $("#live-lost").textContent = notice; // or it is read aloud each time
  setTimeout(open, isSignedOut ? SIGNED_OUT_RECONNECT_MS : RECONNECT_MS);
}

async function refresh() {
  const regions = $$("[data-refresh]");
  if (!regions.length) return;
  const response = await fetch((regions[0].dataset.refresh || location.pathname) + location.search);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh) fill(region, fresh.innerHTML);
  }
}

onClick("[data-acknowledge]", (button) =>
  api("POST", `/live/alerts/${button.dataset.acknowledge}/acknowledge`).catch((error) => alert(error.message)),
);
open();
