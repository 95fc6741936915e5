// All HTML comes from the server's templates, which do the escaping.

/** A frame starts at its timestamp, and rounding could land on the one before. */
export const INTO_FRAME_S = 0.002;

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) handle(element, event);
  });
}

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const hours = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** In the list of questions, where there is little room, today's need no date. */
export function localise(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const brief = time.closest("a[data-run]") && at.toDateString() === new Date().toDateString();
    [time.textContent, time.title] = [(brief ? hours : dates).format(at), dates.format(at)];
  }
}

/** Nothing where the system gives the browser no named zone. */
export function ownZone() {
  const { timeZone } = dates.resolvedOptions();
  return ["UTC", ...Intl.supportedValuesOf("timeZone")].includes(timeZone) ? timeZone : "";
}

const sources = new WeakMap();

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const elements = [...template.content.children];
  for (const element of elements) sources.set(element, element.outerHTML);
  localise(template.content);
  return elements;
}

/** Replace only the children that differ, so that the others keep their focus and state. `data-keep` spares one that differs. */
export function fill(region, html) {
  const [stale, fresh] = [[...region.children], parse(html)];
  fresh.forEach((element, place) => {
    if (!stale[place]) region.append(element);
    else if (element.dataset.keep && element.dataset.keep === stale[place].dataset.keep) return;
    else if ((sources.get(stale[place]) ?? stale[place].outerHTML) !== sources.get(element)) stale[place].replaceWith(element);
  });
  for (const element of stale.slice(fresh.length)) element.remove();
}

export function showProblem(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  const dismiss = Object.assign(document.createElement("button"), { className: "quiet", textContent: "Dismiss" });
  dismiss.addEventListener("click", () => notice.remove());
  notice.append(message, dismiss);
  $("#problems").append(notice);
}

const zoned = new Map();

/** Of seconds since 1970, in a camera's zone. The month is a word, so that no reader can take it for the day. */
export function realTime(seconds, timeZone) {
  const parts = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" };
  if (!zoned.has(timeZone)) zoned.set(timeZone, new Intl.DateTimeFormat("en-GB", { ...parts, fractionalSecondDigits: 2, timeZone, timeZoneName: "short" }));
  return zoned.get(timeZone).format(Math.round(seconds * 1000));
}

export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
