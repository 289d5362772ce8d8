// The texture's class.

import { $, Card, element } from "./card.js";
import { manifestOf } from "./models.js";
import { fetchJson } from "./service.js";
import { percent } from "./words.js";

const SHOWN_CLASSES = 5;
const REASONS = {
  unfamiliar: "It is unlike what this model was trained on.",
  "too-blurry": "It is blurrier than this model was validated on.",
};

export const card = new Card("classify");

function knowledge({ name, classes, shipped }) {
  const known = shipped ? "everyday materials, and no tissue" : "classes";
  return `The model “${name}” knows only ${classes.length} ${known}: ${classes.join(", ")}.`;
}

export async function show(subject, signal) {
  const request = subject.request("classify", { model: $("#model").value });
  card.offer(request);
  const result = await fetchJson(request, signal);
  const manifest = await manifestOf("texture", result.model.split("/")[0]);
  signal.throwIfAborted();
  $("#label").textContent = result.label ?? "No class";
  $("#label-note").textContent = REASONS[result.reason] ?? "";
  $("#knowledge").textContent = knowledge(manifest);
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
