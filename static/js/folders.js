// The files in what was chosen or dropped, each with its path from the folder that was given.

import { $, showProblem } from "./dom.js";

const NOT_FOOTAGE = new RegExp($("#folder-input").dataset.notFootage, "i");

function placed(found) {
  const files = found.filter(({ path }) => !path.includes("/."));
  const isClutter = ({ file, path }) => path.includes("/") && NOT_FOOTAGE.test(file.name);
  const left = files.filter(isClutter);
  if (left.length) showProblem(`Left out, as not footage: ${left.slice(0, 8).map(({ file }) => file.name).join(", ")}${left.length > 8 ? ` and ${left.length - 8} more` : ""}.`);
  return files
    .filter((each) => !isClutter(each))
    .sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }))
    .map(({ file, path }) => ({ file, folder: path.split("/").slice(0, -1).join("/") }));
}

export const chosenFiles = (input) => placed([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));

async function walk(entry) {
  if (entry.isFile) return [{ file: await new Promise((resolve, reject) => entry.file(resolve, reject)), path: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) found.push(...(await walk(inner)));
  }
  return found;
}

export async function droppedFiles({ items }) {
  const given = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = await Promise.all(given.map(([entry, file]) => (entry?.isDirectory ? walk(entry) : [{ file, path: file.name }])));
  return placed(found.flat());
}
