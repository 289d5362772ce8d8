// Whether one picture is usable, why not, and what that rests on.

import { $, Card, element } from "./card.js";
import { fetchJson } from "./service.js";
import { judgement, MEASURES, percent, REASONS, rounded } from "./words.js";

export const card = new Card("score");

function explain({ usable, reason, blur, max_blur: limit, verdict }) {
  const cause = usable ? "" : REASONS[reason][1];
  if (blur === null) return cause;
  const side = verdict === "blurry" ? "over" : "within";
  return `${cause} Its blur of ${blur} is ${side} the limit of ${limit}.`.trim();
}

function facts(score) {
  return [
    ["blur", rounded(score.blur), "in pixels, at the size at which it is viewed"],
    ["sharp share", percent(score.sharp_fraction), "how much of its detail is within the limit"],
    ["valid share", percent(score.valid_fraction), "how much of the view is free of glints and darkness"],
    ...Object.entries(score.measures).map(([name, value]) => [name, rounded(value), MEASURES[name]]),
  ];
}

function fact([name, value, meaning]) {
  const parts = [element("dt", {}, name), element("dd", {}, value), element("dd", { className: "meaning" }, meaning)];
  return element("div", {}, ...parts);
}

// One frame's verdict must not pass for that of its video.
function entitle({ inSequence, frame }) {
  card.find("h2").textContent = inSequence ? `Verdict on frame ${frame} alone` : "Verdict";
  card.section.classList.toggle("minor", inSequence);
}

export async function show(subject, signal) {
  const request = subject.request("score");
  card.offer(request);
  entitle(subject);
  const score = await fetchJson(request, signal);
  signal.throwIfAborted();
  subject.frames = score.frames;
  entitle(subject);
  $("#verdict").textContent = judgement(score.usable, score.reason);
  $("#verdict").dataset.usable = score.usable;
  $("#explanation").textContent = explain(score);
  $("#size").textContent = `${score.width}×${score.height} pixels`;
  $("#facts").replaceChildren(...facts(score).map(fact));
}
