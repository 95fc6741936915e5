// Files go up one at a time in chunks. After a fault, the server says where to go on from.

import { api } from "./api.js";
import { ownZone, showProblem } from "./dom.js";

const LEAST_CHUNK = 256 * 2 ** 10;
const MOST_CHUNK = 16 * 2 ** 20;
const CHUNK_MS = 2000;
const LONGEST_PAUSE_MS = 8000;
const FAULTS_BEFORE_SAYING = 4;
const OUT_OF_STEP = 409;
const MOST_FILES = 500;
const SAMPLE_BYTES = 65536;

// Two cameras' files can share a name, a size and a time, so some of the content counts too.
async function fingerprint(file) {
  const places = [0, Math.floor(file.size / 2), Math.max(0, file.size - SAMPLE_BYTES)];
  const samples = places.map((at) => file.slice(at, at + SAMPLE_BYTES));
  const bytes = new Uint8Array(await new Blob(samples).arrayBuffer());
  return `${file.lastModified}-${bytes.reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0)}`;
}

export class Uploads {
  /** The ids of the files that this page is sending, or has yet to. */
  sending = new Set();
  /** Settles once the server knows of every file added, so that a question can take them in. */
  announced = Promise.resolve();
  #line = Promise.resolve();
  #chunk = 2 ** 20;

  constructor(caseId) {
    this.caseId = caseId;
    addEventListener("beforeunload", (event) => this.sending.size && event.preventDefault());
  }

  /** Each is a `file`, and the `folder` that it lay in. */
  add(files) {
    if (files.length > MOST_FILES) return showProblem(`That is ${files.length} files, and a case holds ${MOST_FILES}. Nothing was added.`);
    for (const { file, folder } of files) this.announced = this.announced.then(() => this.#announce(file, folder));
  }

  async #announce(file, folder) {
    try {
      const about = { name: file.name, folder, zone: ownZone(), size_bytes: file.size, fingerprint: await fingerprint(file) };
      const { id } = await persisting(file, () => api("POST", `/cases/${this.caseId}/files`, about));
      if (this.sending.has(id)) return;
      this.sending.add(id);
      this.#line = this.#line
        .then(() => this.#send(file, id))
        .catch((error) => error.status !== 404 && complain(file, error))
        .finally(() => this.sending.delete(id));
    } catch (error) {
      complain(file, error);
    }
  }

  async #send(file, id) {
    let upload = null;
    const advance = async (faults) => {
      if (faults) [upload, this.#chunk] = [null, LEAST_CHUNK];
      upload ??= await api("GET", `/files/${id}`);
      if (upload.state === "uploading") upload = await this.#sendChunk(file, upload);
    };
    while (!upload || upload.state === "uploading") await persisting(file, advance, [OUT_OF_STEP]);
  }

  async #sendChunk(file, { id, received_bytes: offset }) {
    const bytes = await file.slice(offset, offset + this.#chunk).arrayBuffer();
    const began = performance.now();
    const upload = await api("PATCH", `/files/${id}?offset=${offset}`, bytes);
    const factor = performance.now() - began < CHUNK_MS ? 2 : 0.5;
    this.#chunk = Math.min(Math.max(this.#chunk * factor, LEAST_CHUNK), MOST_CHUNK);
    return upload;
  }
}

/** Tries again while the fault is the server's or the network's, or has one of the statuses in `passing`. */
async function persisting(file, attempt, passing = []) {
  for (let faults = 0; ; faults++) {
    try {
      return await attempt(faults);
    } catch (error) {
      if (!(error.status === 0 || error.status >= 500 || passing.includes(error.status))) throw error;
      if (faults === FAULTS_BEFORE_SAYING) showProblem(`${file.name}: ${error.message} The upload keeps trying.`);
      await new Promise((resolve) => setTimeout(resolve, Math.min(1000 * 2 ** faults, LONGEST_PAUSE_MS)));
    }
  }
}

function complain(file, error) {
  const cause = error instanceof DOMException ? "it cannot be read: it is a folder, or has moved or changed" : error.message;
  showProblem(cause.includes(file.name) ? cause : `${file.name}: ${cause}`);
}
