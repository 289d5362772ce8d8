// One frame of one file: the requests about it, and the pictures of it that several cards share.

import { fetchPicture } from "./service.js";

// A suffix starts with a letter, so that a file named by its DICOM UID keeps the last number.
const SUFFIX = /\.[a-z]\w{1,4}$/i;
const BIT_DEPTH_OFFSET = 24; // in a PNG

async function bitDepth(png) {
  return new DataView(await png.slice(0, BIT_DEPTH_OFFSET + 1).arrayBuffer()).getUint8(BIT_DEPTH_OFFSET);
}

export class Subject {
  #running = new AbortController();
  #shared = new Map();

  constructor(file, frame, frames) {
    this.file = file;
    this.frame = frame;
    this.frames = frames; // how many the file has, once that is known
  }

  get inSequence() {
    return this.frames > 1;
  }

  request(route, options) {
    return { route, file: this.file, options: { ...options, frame: this.frame } };
  }

  // A request for a PNG, with a name to save it under, such as clip-frame-7-mask.png.
  download(route, options, ...labels) {
    const place = this.inSequence ? ["frame", this.frame] : [];
    const name = [this.file.name.replace(SUFFIX, ""), ...place, ...labels].join("-");
    return { ...this.request(route, options), saveAs: `${name}.png` };
  }

  // From the service, since no browser decodes DICOM, TIFF or a frame by its number.
  original() {
    return this.#once("picture", (signal) => fetchPicture(this.request("picture"), signal));
  }

  map(output) {
    return this.#once(output, (signal) => this.preview("mask", { output }, signal));
  }

  // A frame's PNG saves sending a long video again for every picture. It gives the same result
  // only at 8 bits, since deeper samples are stretched to 16.
  async preview(route, options, signal) {
    const still = this.inSequence && (await this.original());
    const serves = still && still.size < this.file.size && (await bitDepth(still)) === 8;
    return fetchPicture(serves ? { route, file: still, options } : this.request(route, options), signal);
  }

  abandon() {
    this.#running.abort();
  }

  #once(name, load) {
    if (!this.#shared.has(name)) {
      const loading = load(this.#running.signal).then(({ blob }) => blob);
      loading.catch(() => this.#shared.delete(name)); // so that it can be tried again
      this.#shared.set(name, loading);
    }
    return this.#shared.get(name);
  }
}
