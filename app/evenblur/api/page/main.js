// Taking files and the key, and showing one file on every card.

import { $, element } from "./card.js";
import * as equalized from "./equalized.js";
import { loadModels } from "./models.js";
import { maskCard, showMask, showValid, validCard } from "./overlays.js";
import { useKey } from "./service.js";
import { Subject } from "./subject.js";
import * as texture from "./texture.js";
import * as timeline from "./timeline.js";
import * as verdict from "./verdict.js";
import * as video from "./video.js";

const DETAILS = new Map([
  [maskCard, showMask],
  [validCard, showValid],
  [equalized.card, equalized.show],
  [texture.card, texture.show],
]);

let files = [];
let subject;

const refresh = (card) => card.run((signal) => DETAILS.get(card)(subject, signal));

function take(given) {
  if (!given.length) return;
  files = [...given];
  $("#several").hidden = files.length === 1;
  $("#file-count").textContent = files.length;
  $("#files").replaceChildren(...files.map(({ name }) => element("option", {}, name)));
  showFile(files[0]);
}

async function showFile(file) {
  document.body.classList.add("loaded");
  $("#file-name").textContent = file.name;
  for (const card of [video.card, timeline.card, verdict.card, ...DETAILS.keys()]) card.hide();
  const first = new Subject(file, 0);
  const error = await showFrame(first, () => showFile(file));
  if (first !== subject) return;
  // A video that is cut short gives no single frame, but those before the cut can be scored.
  const maybeCut = error?.status === 422 && !file.type.startsWith("image/");
  if (first.inSequence || maybeCut) showVideo(first);
}

function showVideo(first) {
  timeline.begin(first.frames);
  if (!first.inSequence) verdict.card.hide();
  video.card.run(async (signal) => {
    const { best } = await video.show(first.file, first.frames, signal);
    // Unless the user has chosen a frame by now, the best is of more interest than the first.
    if (first === subject && best[0]?.frame) timeline.choose(best[0].frame);
  });
}

// Resolves once there is a verdict, to the error if there was one.
async function showFrame(shown, retry = () => showFrame(shown)) {
  if (shown !== subject) subject?.abandon();
  subject = shown;
  for (const card of [timeline.card, ...DETAILS.keys()]) card.wait();
  const error = await verdict.card.run((signal) => verdict.show(shown, signal), retry);
  if (shown !== subject) return;
  if (error) {
    timeline.card.clear();
    for (const card of DETAILS.keys()) card.hide();
  } else {
    showDetails(shown);
  }
  return error;
}

async function showDetails(shown) {
  // The frame comes first, so that a long video is not uploaded several times at once.
  if (shown.inSequence) await timeline.card.run((signal) => timeline.showFrame(shown, signal));
  if (shown === subject) for (const card of DETAILS.keys()) refresh(card);
}

document.addEventListener("unauthorized", () => {
  $("#unlock").hidden = false;
  $("#key").focus();
});
$("#unlock").onsubmit = async (event) => {
  event.preventDefault();
  useKey($("#key").value.trim());
  $("#unlock .error").textContent = "";
  try {
    await loadModels();
  } catch ({ status, message }) {
    $("#unlock .error").textContent = status === 401 ? "That is not this service's key." : message;
    return;
  }
  $("#unlock").hidden = true;
  $("#file").focus();
  if (subject) showFile(subject.file);
};

$("#file").onchange = ({ target }) => {
  take(target.files);
  target.value = ""; // so that the same file, saved anew, can be chosen again
};
$("#files").onchange = ({ target }) => showFile(files[target.selectedIndex]);
$("#frame").onchange = ({ target }) => showFrame(new Subject(subject.file, target.valueAsNumber, subject.frames));
$("#profile").onchange = () => refresh(equalized.card);
$("#model").onchange = () => refresh(texture.card);

document.onpaste = ({ clipboardData }) => take(clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  $("#drop").classList.add("over");
};
document.ondragleave = () => $("#drop").classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  $("#drop").classList.remove("over");
  take(event.dataTransfer.files);
};

// This asks for the key, if there is one. After any other failure, a card loads them when it must.
loadModels().catch(() => {});
