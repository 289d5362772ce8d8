// Whether a whole video is usable, its unusable stretches, and its best frames.

import { $, Card, element } from "./card.js";
import { fetchFrames } from "./service.js";
import * as timeline from "./timeline.js";
import { clock, counted, judgement, REASONS, reasonName } from "./words.js";

export const card = new Card("frames");

function jump(frame, text, title = "") {
  const onclick = () => {
    timeline.choose(frame);
    timeline.card.section.scrollIntoView({ block: "nearest" });
  };
  return element("button", { type: "button", onclick, title }, text);
}

const bestButton = ({ frame, time }) => jump(frame, time === null ? `frame ${frame}` : clock(time, 2));

function stretchButton({ start, end, first_frame: first, last_frame: last, reason }) {
  const place = start === null ? `frames ${first}–${last}` : `${clock(start, 1)}–${clock(end, 1)}`;
  return jump(Math.floor((first + last) / 2), `${place} ${reasonName(reason)}`, REASONS[reason][1]);
}

function list(selector, buttons) {
  $(selector).replaceChildren(...(buttons.length ? buttons : ["None"]));
}

function summarize({ usable, reason, usable_frames: good, scored, best, stretches }) {
  const exceptions = stretches.length === 1 ? "one stretch" : `${stretches.length} stretches`;
  $("#video-verdict").textContent =
    judgement(usable, reason) + (usable && stretches.length ? `, but for ${exceptions}` : "");
  $("#video-verdict").dataset.usable = usable;
  $("#video-explanation").textContent =
    `${counted(good)} of ${counted(scored)} frames are usable.` +
    (reason ? ` ${REASONS[reason][1]} That is the commonest fault.` : "");
  list("#best", best.map(bestButton));
  list("#stretches", stretches.map(stretchButton));
}

// `total` is unknown for a file that is cut short. Resolves to the summary.
export async function show(file, total, signal) {
  const request = { route: "frames", file };
  const scores = [];
  card.offer(request);
  const advance = () => {
    const of = total ? ` of ${counted(total)}` : "";
    $("#progress span").textContent = `${counted(scores.length)}${of} frames scored`;
    Object.assign($("#progress progress"), { hidden: !total, value: total ? scores.length / total : 0 });
    $("#progress").classList.toggle("begun", scores.length > 0);
    timeline.show(scores);
  };
  $("#progress").hidden = false;
  advance();
  const summary = await fetchFrames(request, signal, ({ frame, time, blur, max_blur, usable }) => {
    scores.push({ frame, time, blur, max_blur, usable });
    timeline.card.section.hidden = false;
    advance();
  });
  $("#progress").hidden = true;
  timeline.show(scores, summary.stretches);
  summarize(summary);
  return summary;
}
