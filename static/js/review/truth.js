// What is true of the footage, the scores for the draft, and the paraphrases.

import { secondsIn } from "../arguments.js";
import { $, $$, onClick } from "../dom.js";
import { player } from "../player.js";
import { hint, inTurn, save, session } from "./session.js";

const NEW_EVENT_S = 5;

const after = (items, item) => items[(items.indexOf(item) + 1) % items.length];
const setEvents = (events) => save({ op: "events", events });
const setScore = (name, mark) => save({ op: "score", scores: { ...session.view.scores, [name]: mark } });
let scoring = [];

/** `change` is given the event of this file nearest the playhead, and returns what takes its place. */
function changeNearest({ at, media }, change) {
  const { events } = session.view;
  const distance = ({ start_s, end_s }) => Math.max(start_s - at, at - end_s, 0);
  const [nearest] = events.filter((event) => event.media === media).sort((a, b) => distance(a) - distance(b));
  return nearest && setEvents(events.flatMap((event) => (event === nearest ? change(event) : event)));
}

function addEvent({ at, media, duration }) {
  hint("Added an event. Press O where it ends, and H for its kind.");
  return setEvents([...session.view.events, { hazard: "anomaly", media, start_s: at, end_s: Math.min(at + NEW_EVENT_S, duration) }]);
}

function askForScore() {
  hint(scoring.length ? `Score the draft's ${scoring[0]}: press 1 (poor) to 5 (good).` : "");
}

/** Each is given the player's place when its key was pressed. */
export const TRUTH_ACTIONS = {
  verdict() {
    const verdicts = $$("[data-verdict]").map(({ value }) => value);
    return save({ op: "verdict", verdict: after(verdicts, $("[data-verdict][aria-pressed=true]")?.value) });
  },
  addEvent,
  eventStarts: (place) => changeNearest(place, (event) => ({ ...event, start_s: place.at, end_s: Math.max(event.end_s, place.at) })) ?? addEvent(place),
  eventEnds: (place) => changeNearest(place, (event) => ({ ...event, start_s: Math.min(event.start_s, place.at), end_s: place.at })) ?? hint("First press I where the event starts."),
  hazard: (place) => changeNearest(place, (event) => ({ ...event, hazard: after($$("#hazard-0 option").map(({ value }) => value), event.hazard) })),
  removeEvent: (place) => changeNearest(place, () => []),
  score() {
    scoring = $$("fieldset:not([hidden]) [data-score]").map(({ dataset }) => dataset.score);
    askForScore();
  },
  approveParaphrase() {
    const box = $(".paraphrase input:not(:checked)");
    return box ? save({ op: "paraphrase", text: box.value }) : hint("No suggestion is left. Press / to write a paraphrase.");
  },
};

export const isScoring = () => scoring.length > 0;
export const stopScoring = () => (scoring = []);

export async function giveScore(mark) {
  if (mark >= 1 && mark <= 5) await setScore(scoring.shift(), mark);
  askForScore();
}

const isPressed = (button) => button.ariaPressed === "true";
const placeOf = (element) => Number(element.closest("[data-event]").dataset.event);

onClick("[data-verdict]", (button) => inTurn(() => save({ op: "verdict", verdict: button.value })));
onClick("[data-score] button", (button) => inTurn(() => setScore(button.parentElement.dataset.score, isPressed(button) ? null : Number(button.value))));
onClick("[data-remove-event]", (button) => inTurn(() => setEvents(session.view.events.toSpliced(placeOf(button), 1))));
$("#truth").addEventListener("change", ({ target }) => {
  const { name, value, checked } = target;
  if (target.type === "checkbox") return inTurn(() => save({ op: "paraphrase", text: value, approved: checked }));
  const [place, given] = [placeOf(target), name === "hazard" ? value : secondsIn(value)];
  if (Number.isNaN(given)) return hint("Write a time as seconds, or as in 1:05.5.", "problem");
  target.defaultValue = value;
  inTurn(() => setEvents(session.view.events.with(place, { ...session.view.events[place], [name]: given })));
});
$("aside").addEventListener("keydown", (event) => {
  if (event.key === "Escape" || (event.key === "Enter" && event.target.matches(".event :is(input, select)"))) {
    event.target.blur();
    event.stopPropagation();
  }
});
$("#paraphrase")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const field = event.target.querySelector("input");
  inTurn(async () => {
    await save({ op: "paraphrase", text: field.value });
    field.value = "";
    field.blur();
  });
});

export const playerPlace = () => ({ at: Math.floor(player.time * 100) / 100, media: player.file?.name, duration: player.duration });
