// The chosen frame of a video, beside a chart of its blur over time on which to choose another.

import { $, Card, display, element } from "./card.js";
import { clock, counted } from "./words.js";

const MAX_BARS = 600; // in a longer video, each bar shows the frame at its middle
const TOP = 3; // the height of the chart, in limits; style.css puts the limit's line to match
const TICK_ROOM = 64; // pixels
const TIME_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200]; // seconds
const PAGE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((step) => [step, 2 * step, 5 * step]);

export const card = new Card("timeline");

const plot = $("#plot");
const slider = $("#frame");
let total; // unknown if the file is cut short
let scores = [];
let stretches = [];
let drawing = 0;

const length = () => total ?? scores.length;
const share = (frames) => `${(100 * frames) / length()}%`;

export function begin(frames) {
  total = frames;
  Object.assign(slider, { max: (total ?? 1) - 1, value: 0 });
  $("#chooser").hidden = !total;
  show([]);
}

export function show(scored, unusable = []) {
  [scores, stretches] = [scored, unusable];
  redraw();
}

export function choose(frame) {
  if (!total) return;
  slider.value = frame;
  slider.dispatchEvent(new Event("input"));
  slider.dispatchEvent(new Event("change"));
}

export async function showFrame(subject, signal) {
  card.offer(subject.download("picture"));
  const picture = await subject.original();
  signal.throwIfAborted();
  await display($("#chosen"), picture);
}

function redraw() {
  cancelAnimationFrame(drawing);
  drawing = requestAnimationFrame(draw);
}

function draw() {
  drawBars();
  $("#ticks").replaceChildren(...ticks().map(([frame, text]) => placed(frame, 0, text)));
  $("#band").replaceChildren(
    ...stretches.map(({ first_frame: first, last_frame: last }) => placed(first, last + 1 - first)),
  );
  $("#limit").textContent = scores.length ? `limit ${scores[0].max_blur}` : "";
  const frame = slider.valueAsNumber;
  const time = scores[frame]?.time ?? null;
  $("#cursor").hidden = !total;
  $("#cursor").style.left = share(frame + 0.5);
  $("#frame-value").value = `Frame ${counted(frame)}${time === null ? "" : `, at ${clock(time, 2)}`}`;
}

// A frame with no blur to measure, such as a dark one, fills the chart's height in grey.
function drawBars() {
  const bars = Math.min(length(), MAX_BARS);
  const paths = { usable: "", unusable: "", unmeasured: "" };
  for (let bar = 0; bar < bars; bar++) {
    const score = scores[Math.floor(((bar + 0.5) * length()) / bars)];
    if (!score) break;
    const { blur, max_blur: limit, usable } = score;
    const kind = blur === null ? "unmeasured" : usable ? "usable" : "unusable";
    paths[kind] += `M${bar} ${TOP}h1v-${blur === null ? TOP : Math.min(blur / limit, TOP)}h-1z`;
  }
  plot.querySelector("svg").setAttribute("viewBox", `0 0 ${bars || 1} ${TOP}`);
  for (const [kind, path] of Object.entries(paths)) plot.querySelector(`.${kind}`).setAttribute("d", path);
}

// Round times, or round numbers for mere pages, each with the first frame that reaches it.
function ticks() {
  if (scores.length < 2) return [];
  const timed = scores[0].time !== null;
  const place = (score) => (timed ? score.time : score.frame);
  const span = (place(scores.at(-1)) * length()) / (scores.length - 1);
  const steps = timed ? TIME_STEPS : PAGE_STEPS;
  const step = steps.find((each) => each / span >= TICK_ROOM / plot.clientWidth) ?? span;
  const found = [];
  let next = 0;
  for (const score of scores) {
    const reached = Math.floor(place(score) / step + 1e-6); // 0.3 / 0.1 is just under 3
    if (reached < next) continue;
    found.push([score.frame, timed ? clock(reached * step, step < 1 ? 1 : 0) : counted(score.frame)]);
    next = reached + 1;
  }
  return found;
}

function placed(frame, frames, text = "") {
  const mark = element("span", {}, text);
  mark.style.left = share(frame);
  if (frames) mark.style.width = share(frames);
  return mark;
}

slider.oninput = redraw;
$("#previous").onclick = () => choose(slider.valueAsNumber - 1);
$("#next").onclick = () => choose(slider.valueAsNumber + 1);
$("#chart").onclick = ({ clientX }) => {
  const { left, width } = plot.getBoundingClientRect();
  choose(Math.floor(((clientX - left) / width) * length()));
};
new ResizeObserver(redraw).observe(plot);
