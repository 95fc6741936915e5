// Between the fields of a tool's form and the arguments of its call. A field's `data-kind` says how.

import { clock } from "./dom.js";

const split = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);

/** From "65.5" or "1:05.5". */
export const secondsIn = (text) => text.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);

const READ = {
  time: secondsIn,
  number: Number,
  choice: JSON.parse,
  list: split,
};
const WRITE = {
  time: (seconds) => clock(seconds, 3).replace(/0{1,2}$/, ""),
  choice: JSON.stringify,
  list: (items) => items.join(", "),
  box: (corners) => [corners].flat().join(", "),
};

const fieldsOf = (form) => [...form.querySelectorAll("[data-kind]")];

/** Fields that are left empty are left out. */
export function readArguments(form) {
  const input = {};
  for (const { name, value, checked, dataset } of fieldsOf(form)) {
    if (dataset.kind === "switch") input[name] = checked;
    else if (dataset.kind === "files") checked && (input[name] = name in input ? [input[name], value].flat() : value);
    else if (value.trim()) input[name] = READ[dataset.kind]?.(value) ?? value;
  }
  return input;
}

/** Sets only the fields that `input` names. */
export function writeArguments(form, input) {
  for (const field of fieldsOf(form).filter(({ name }) => input[name] !== undefined)) {
    const [value, { kind }] = [input[field.name], field.dataset];
    if (kind === "switch") field.checked = value;
    else if (kind === "files") field.checked = [value].flat().includes(field.value);
    else field.value = WRITE[kind]?.(value) ?? value;
  }
}
