// One frame of one file, and the pictures of it that several cards share.

import { call } from "./service.js";

const MAX_SIDE = 1600; // pixels of a canvas; a card is never wider

export class Subject {
  #running = new AbortController();
  #shared = new Map();

  constructor(file, frame) {
    this.file = file;
    this.frame = frame;
  }

  post(route, options, signal) {
    return call(route, { file: this.file, options: { ...options, frame: this.frame }, signal });
  }

  command(route, options, output) {
    return [route, this.file, { ...options, frame: this.frame }, output];
  }

  // From the service, since no browser decodes DICOM, TIFF or a frame by its number.
  original() {
    return this.#once("picture", { format: "jpeg" });
  }

  map(output) {
    return this.#once("mask", { output });
  }

  abandon() {
    this.#running.abort();
  }

  #once(route, options) {
    const name = JSON.stringify([route, options]);
    if (!this.#shared.has(name)) {
      const reply = this.post(route, options, this.#running.signal);
      this.#shared.set(name, reply.then((arrived) => arrived.blob()));
    }
    return this.#shared.get(name);
  }
}

// Smoothing suits a picture, but would invent values between those of a map.
export async function pixelsOf(blob, { smooth = false } = {}) {
  const bitmap = await createImageBitmap(await blob);
  const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const context = new OffscreenCanvas(width, height).getContext("2d");
  Object.assign(context, { imageSmoothingEnabled: smooth, imageSmoothingQuality: "high" });
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}
