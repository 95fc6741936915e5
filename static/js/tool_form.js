// The fields of a call, which the server makes from the tool's schema. Times and boxes can be picked on the video.

import { readArguments, writeArguments } from "./arguments.js";
import { $, onClick, parse } from "./dom.js";
import { player } from "./player.js";
import { endSketch, startSketch } from "./sketch.js";

export const [form, tool, fields] = ["#by-hand", "#tool", "#tool-fields"].map($);

export function say(message) {
  $("#tool-problem").textContent = message;
  $("#tool-problem").hidden = !message;
}

/** `address` serves each tool's fields. The result's `loaded` settles once the latest have come. */
export function setUpFields(address) {
  let [latest, awaited] = [0, {}];

  async function fetchFields(input) {
    const request = ++latest;
    if (input) [awaited, fields.inert] = [{ media: player.file?.name, ...input }, true];
    endSketch();
    try {
      const response = await fetch(`${address}/${encodeURIComponent(tool.value)}/`, { redirect: "error" });
      if (!response.ok) throw new Error();
      const html = await response.text();
      if (request !== latest) return;
      const held = fields.inert ? awaited : readArguments(form);
      fields.replaceChildren(...parse(html));
      writeArguments(form, held);
      fields.inert = false;
      say("");
    } catch {
      if (request === latest) say("This tool's form could not be fetched. Reload the page.");
    }
  }

  const loader = {
    loaded: Promise.resolve(),
    /** Without `input`, the same tool's fields are made anew, and keep what they hold. */
    load: (input) => (loader.loaded = fetchFields(input)),
  };

  tool.addEventListener("change", () => {
    const { media, start_s, end_s, query } = fields.inert ? awaited : readArguments(form);
    loader.load({ ...(media && { media }), start_s, end_s, query });
  });
  onClick("[data-playhead]", ({ dataset }) => writeArguments(form, { [dataset.playhead]: player.time }));
  onClick("[data-draw]", (button) => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    if (button.ariaPressed === "false") return endSketch();
    startSketch((box) => {
      writeArguments(form, { [button.dataset.draw]: box, media: player.file.name, start_s: player.time });
      button.ariaPressed = "false";
    });
  });
  return loader;
}
