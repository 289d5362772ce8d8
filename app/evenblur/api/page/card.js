// A section of the page that shows one request: busy, then its result or its error, and its command.

import { curlCommand, fetchPicture, ServiceError } from "./service.js";

const COPIED_MILLISECONDS = 1500;

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function display(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  await image.decode();
}

export class Card {
  #running = new AbortController();
  #request;
  #saved = element("a", {});

  constructor(id) {
    this.section = $(`#${id}`);
    this.section.append($("#card-end").content.cloneNode(true));
    const [copy, download] = [this.find(".copy"), this.find(".download")];
    copy.ariaLabel = `Copy the command for ${this.find("h2").textContent}`;
    copy.onclick = () => this.#copy(copy);
    download.onclick = () => this.#download(download, this.#request);
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  // A new run abandons the one before. Resolves to the error, if there was one.
  async run(work, retry = () => this.run(work)) {
    this.wait();
    const { signal } = (this.#running = new AbortController());
    this.section.hidden = false;
    try {
      await work(signal);
      if (!signal.aborted) this.section.classList.remove("stale");
    } catch (error) {
      if (signal.aborted) return;
      this.section.classList.add("stale");
      this.#report(error, retry);
      return error;
    } finally {
      if (!signal.aborted) this.section.ariaBusy = "false";
    }
  }

  wait() {
    this.#running.abort();
    this.section.ariaBusy = "true";
    this.find(".failure").hidden = true;
  }

  // Its result is of another picture, and stays out of sight until a new one arrives.
  clear() {
    this.wait();
    this.section.ariaBusy = "false";
    this.section.classList.add("stale");
    this.find(".command").hidden = true;
  }

  hide() {
    this.clear();
    this.section.hidden = true;
  }

  // The command and the download are one request, so they give the same file.
  offer(request) {
    this.#request = request;
    this.find(".command").hidden = false;
    this.find("code").textContent = curlCommand(request);
    Object.assign(this.find(".download"), {
      hidden: !request.saveAs,
      ariaLabel: `Download ${request.saveAs}`,
    });
  }

  #report(error, retry) {
    const explained = error instanceof ServiceError;
    if (!explained) reportError(error);
    this.find(".failure").hidden = false;
    this.find(".error").textContent = explained ? error.message : "The browser couldn't show this result.";
    // A file that was refused would only be refused again.
    const refused = error.status >= 400 && error.status < 500 && error.status !== 408;
    Object.assign(this.find(".retry"), { hidden: refused, onclick: () => retry() });
  }

  async #download(button, request) {
    this.find(".failure").hidden = true;
    Object.assign(button, { disabled: true, textContent: "Preparing…" });
    try {
      const { blob } = await fetchPicture(request);
      URL.revokeObjectURL(this.#saved.href);
      Object.assign(this.#saved, { href: URL.createObjectURL(blob), download: request.saveAs }).click();
    } catch (error) {
      this.#report(error, () => this.#download(button, request));
    } finally {
      Object.assign(button, { disabled: false, textContent: "Download" });
    }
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
