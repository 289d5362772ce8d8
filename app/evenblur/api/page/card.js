// A section of the page that shows one call: busy, then its result or its error, and its command.

import { curlCommand } from "./service.js";

const COPIED_MILLISECONDS = 1500;

export const $ = (selector) => document.querySelector(selector);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const rounded = (value) =>
  value === null ? "–" : Number(Number(value).toPrecision(3)).toLocaleString("en");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Card {
  #running = new AbortController();

  constructor(id) {
    this.section = $(`#${id}`);
    this.section.append($("#card-end").content.cloneNode(true));
    const button = this.find(".command button");
    button.ariaLabel = `Copy the command for ${this.find("h2").textContent}`;
    button.onclick = () => this.#copy(button);
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  // A new run abandons the one before. Resolves to the error, if there was one.
  async run(work) {
    this.wait();
    const { signal } = (this.#running = new AbortController());
    this.section.hidden = false;
    this.section.classList.remove("failed");
    this.find(".error").textContent = "";
    try {
      await work(signal);
      if (!signal.aborted) this.section.classList.remove("stale");
    } catch (error) {
      if (signal.aborted) return;
      this.section.classList.add("failed");
      this.find(".error").textContent = error.status ? error.message : `The request failed: ${error.message}`;
      return error;
    } finally {
      if (!signal.aborted) this.section.ariaBusy = "false";
    }
  }

  wait() {
    this.#running.abort();
    this.section.ariaBusy = "true";
  }

  // Its result is of another file, and stays out of sight until a new one arrives.
  hide() {
    this.wait();
    this.section.hidden = true;
    this.section.classList.add("stale");
  }

  showCommand(...call) {
    this.find("code").textContent = curlCommand(...call);
  }

  async #copy(button) {
    // Over plain HTTP a page has no clipboard, so the command is also left selected.
    getSelection().selectAllChildren(this.find("code"));
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(this.find("code").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  }
}
