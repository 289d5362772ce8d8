// The equalized picture beside the original.

import { $, Card, rounded } from "./card.js";

const UNCHANGED = {
  "already-blurrier": "Unchanged: it is already blurrier than the profile",
  unreachable: "Unchanged: blur can't bring it to the profile",
};

export const card = new Card("equalize");

// The name of each profile's measure.
export const measures = new Map();

async function display(image, blob, caption) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  image.nextElementSibling.textContent = caption;
  await image.decode();
}

export async function show(subject, signal) {
  const profile = $("#profile").value;
  card.showCommand(...subject.command("equalize", { profile }, "equalized.png"));
  // As JPEG, because a browser shows 10 or 12 bits in a PNG as black.
  const [original, reply] = await Promise.all([
    subject.original(),
    subject.post("equalize", { profile, format: "jpeg" }, signal),
  ]);
  const equalized = await reply.blob();
  signal.throwIfAborted();
  const header = (name) => reply.headers.get(`X-Blur-${name}`);
  const number = (name) => rounded(Number.isFinite(parseFloat(header(name))) ? header(name) : null);
  const measure = measures.get(profile) ?? "measure";
  const after = `Equalized: ${measure} ${number("After")}, by adding σ = ${number("Added-Sigma")}`;
  await Promise.all([
    display($("#before"), original, `Original: ${measure} ${number("Before")}`),
    display($("#after"), equalized, UNCHANGED[header("Status")] ?? after),
  ]);
}
