// Taking a file, and showing it on every card.

import { $, element } from "./card.js";
import * as equalized from "./equalized.js";
import { maskCard, showMask, showValid, validCard } from "./overlays.js";
import { call, useKey } from "./service.js";
import { Subject } from "./subject.js";
import * as texture from "./texture.js";
import * as timeline from "./timeline.js";
import * as verdict from "./verdict.js";

const DETAILS = new Map([
  [maskCard, showMask],
  [validCard, showValid],
  [equalized.card, equalized.show],
  [texture.card, texture.show],
]);

let subject;

const refresh = (card) => card.run((signal) => DETAILS.get(card)(subject, signal));

async function showFrame(file, frame) {
  subject?.abandon();
  const shown = (subject = new Subject(file, frame));
  for (const card of DETAILS.keys()) card.wait();
  let score;
  const error = await verdict.card.run(async (signal) => (score = await verdict.show(shown, signal)));
  if (shown !== subject) return {};
  for (const card of DETAILS.keys()) score ? refresh(card) : card.hide();
  if (error?.status === 401) askForKey();
  return { score, error };
}

async function showFile(file) {
  if (!file) return;
  document.body.classList.add("loaded");
  $("#file-name").textContent = file.name;
  for (const card of [verdict.card, timeline.card, ...DETAILS.keys()]) card.hide();
  const { score, error } = await showFrame(file, 0);
  // A video that is too large for the other routes, or cut short, still has frames to score.
  const refused = [413, 422].includes(error?.status) && !file.type.startsWith("image/");
  if (score?.frames > 1 || refused) timeline.card.run((signal) => timeline.show(file, signal));
}

function askForKey() {
  $("#unlock").hidden = false;
  $("#unlock .error").textContent = $("#key").value ? "That is not this service's key." : "";
  $("#key").focus();
}

async function listModels() {
  const { models } = await (await call("models")).json();
  for (const { kind, name, recipe } of models) {
    if (kind === "profile") equalized.measures.set(name, recipe.measure);
  }
  for (const [kind, select] of [["profile", $("#profile")], ["texture", $("#model")]]) {
    const listed = [...select.options].map((option) => option.value);
    const fresh = models.filter((model) => model.kind === kind && !listed.includes(model.name));
    select.append(...fresh.map(({ name }) => element("option", { value: name }, name)));
  }
}

async function connect() {
  try {
    await listModels();
    $("#unlock").hidden = true;
    return true;
  } catch (error) {
    if (error.status === 401) askForKey();
    return false;
  }
}

$("#unlock").onsubmit = async (event) => {
  event.preventDefault();
  useKey($("#key").value.trim());
  if (!(await connect())) return;
  $("#file").focus();
  showFile(subject?.file);
};
$("#file").onchange = ({ target }) => {
  showFile(target.files[0]);
  target.value = ""; // so that the same file, saved anew, can be chosen again
};
$("#frame").onchange = ({ target }) => showFrame(subject.file, target.valueAsNumber);
$("#profile").onchange = () => refresh(equalized.card);
$("#model").onchange = () => refresh(texture.card);

document.onpaste = ({ clipboardData }) => showFile(clipboardData.files[0]);
document.ondragover = (event) => {
  event.preventDefault();
  $("#drop").classList.add("over");
};
document.ondragleave = () => $("#drop").classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  $("#drop").classList.remove("over");
  showFile(event.dataTransfer.files[0]);
};

connect();
