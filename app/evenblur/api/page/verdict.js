// The verdict, and what it rests on.

import { $, Card, element, percent, rounded } from "./card.js";

const REASONS = {
  flat: "The picture has no detail to judge by.",
  dark: "The picture is too dark to judge.",
  overexposed: "The picture is too bright to judge.",
  "too-small": "The picture is too small to judge.",
};
const MIN_VALID_FRACTION = 0.5;

export const card = new Card("score");

function explain(score) {
  if (score.verdict === "undetermined") return REASONS[score.reason] ?? score.reason;
  const side = score.verdict === "blurry" ? "over" : "within";
  const blur = `Its sharpest part has ${score.blur.toFixed(2)} px of blur, ${side} the limit of ${score.max_blur}.`;
  if (score.usable || score.verdict === "blurry") return blur;
  const hidden = score.valid_fraction < MIN_VALID_FRACTION;
  return `${blur} But too little of it is ${hidden ? "readable" : "that sharp"}.`;
}

export async function show(subject, signal) {
  card.showCommand(...subject.command("score"));
  const score = await (await subject.post("score", {}, signal)).json();
  $("#verdict").textContent = $("#verdict").className = score.verdict;
  $("#usable").textContent = score.usable ? "usable" : "not usable";
  $("#usable").classList.toggle("good", score.usable);
  $("#explanation").textContent = explain(score);
  const facts = {
    size: `${score.width}×${score.height}`,
    "sharp share": score.sharp_fraction === null ? "–" : percent(score.sharp_fraction),
    "valid share": percent(score.valid_fraction),
    ...Object.fromEntries(Object.entries(score.measures).map(([name, value]) => [name, rounded(value)])),
  };
  $("#facts").replaceChildren(
    ...Object.entries(facts).map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, value)),
    ),
  );
  return score;
}
