// The equalized picture beside the original.

import { $, Card, display } from "./card.js";
import { manifestOf } from "./models.js";
import { MEASURES, rounded } from "./words.js";

const UNCHANGED = {
  "already-blurrier": "Unchanged: it is already blurrier than the profile",
  unreachable: "Unchanged: blur can't bring it to the profile",
};

export const card = new Card("equalize");

export async function show(subject, signal) {
  const profile = $("#profile").value;
  card.offer(subject.download("equalize", { profile }, "equalized", profile));
  const [original, equalized, { recipe }] = await Promise.all([
    subject.original(),
    subject.preview("equalize", { profile }, signal),
    manifestOf("profile", profile),
  ]);
  signal.throwIfAborted();
  const { measure, threshold } = recipe;
  const header = (name) => equalized.headers.get(`X-Blur-${name}`);
  const number = (name) => rounded(JSON.parse(header(name)));
  $("#profile-note").textContent =
    `This profile adds blur until ${measure} (${MEASURES[measure]}) reaches ${rounded(threshold)}, ` +
    "so that pictures taken at different sharpness can be compared.";
  $("#before + figcaption").textContent = `Original: ${measure} ${number("Before")}`;
  $("#after + figcaption").textContent =
    UNCHANGED[header("Status")] ??
    `Equalized: ${measure} ${number("After")}, by adding σ = ${number("Added-Sigma")}`;
  await Promise.all([display($("#before"), original), display($("#after"), equalized.blob)]);
}
