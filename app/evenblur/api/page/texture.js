// The texture's class.

import { $, Card, element, percent } from "./card.js";

const SHOWN_CLASSES = 5;
const REASONS = {
  unfamiliar: "It is unlike what this model was trained on.",
  "too-blurry": "It is blurrier than this model was validated on.",
};

export const card = new Card("classify");

export async function show(subject, signal) {
  const options = { model: $("#model").value };
  card.showCommand(...subject.command("classify", options));
  const result = await (await subject.post("classify", options, signal)).json();
  $("#label").textContent = result.label ?? "no class";
  $("#label-note").textContent =
    result.label === null ? (REASONS[result.reason] ?? result.reason) : `By ${result.model}`;
  $("#classes").classList.toggle("doubtful", result.label === null);
  const likeliest = Object.entries(result.probabilities).sort(([, one], [, other]) => other - one);
  $("#classes").replaceChildren(
    ...likeliest
      .slice(0, SHOWN_CLASSES)
      .map(([name, value]) =>
        element(
          "li",
          {},
          element("span", {}, name),
          element("progress", { value, ariaLabel: name }),
          element("span", {}, percent(value)),
        ),
      ),
  );
}
