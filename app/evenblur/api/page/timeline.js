// A video's blur over time, drawn as its lines arrive.

import { $, Card, element } from "./card.js";
import { call, jsonLines, ServiceError } from "./service.js";

const MARGIN = { left: 44, right: 12, top: 10, bottom: 22 }; // pixels
const HEADROOM = 1.1;

export const card = new Card("frames");

const chart = $("#chart");
const slider = $("#frame");
let scores = [];
let drawing = 0;

const place = (score) => (score.time === null ? `frame ${score.frame}` : `${score.time.toFixed(2)} s`);

function choose(frame) {
  slider.value = frame;
  slider.dispatchEvent(new Event("input"));
  slider.dispatchEvent(new Event("change"));
}

function redraw() {
  cancelAnimationFrame(drawing);
  drawing = requestAnimationFrame(draw);
}

function draw() {
  const { clientWidth: width, clientHeight: height } = chart;
  Object.assign(chart, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  if (!scores.length) return;
  const pen = chart.getContext("2d");
  const colour = (name) => getComputedStyle(chart).getPropertyValue(`--${name}`);
  const limit = scores[0].max_blur;
  const top = HEADROOM * scores.reduce((most, score) => Math.max(most, score.blur), 2 * limit);
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  const step = (right - MARGIN.left) / scores.length;
  const levelOf = (blur) => floor - (blur / top) * (floor - MARGIN.top);
  pen.scale(devicePixelRatio, devicePixelRatio);

  pen.fillStyle = colour("line");
  pen.fillRect(MARGIN.left + step * slider.value, MARGIN.top, Math.max(step, 2), floor - MARGIN.top);
  const [good, bad, barWidth] = [colour("good"), colour("bad"), step > 4 ? step - 1 : step];
  scores.forEach(({ blur, usable }, index) => {
    pen.fillStyle = usable ? good : bad;
    pen.fillRect(MARGIN.left + step * index, levelOf(blur), barWidth, floor - levelOf(blur));
  });

  Object.assign(pen, { fillStyle: colour("muted"), font: "12px system-ui", textAlign: "right" });
  for (const blur of [0, limit]) pen.fillRect(MARGIN.left, levelOf(blur), right - MARGIN.left, 1);
  for (const blur of [0, limit, top / HEADROOM]) {
    pen.fillText(`${+blur.toFixed(1)} px`, MARGIN.left - 6, levelOf(blur) + 4);
  }
  pen.fillText(place(scores.at(-1)), right, height - 4);
  pen.textAlign = "left";
  pen.fillText(place(scores[0]), MARGIN.left, height - 4);
}

function summarize({ scored, usable_frames: usable, best }) {
  $("#progress").textContent = `${usable} of ${scored} frames are usable (green).`;
  const button = (each) => element("button", { onclick: () => choose(each.frame) }, place(each));
  $("#best").replaceChildren(best.length ? "The sharpest:" : "", ...best.map(button));
}

export async function show(file, signal) {
  scores = [];
  slider.max = $("#frame-value").value = 0;
  $("#progress").textContent = $("#best").textContent = "";
  redraw();
  card.showCommand("frames", file);
  for await (const line of jsonLines(await call("frames", { file, signal }))) {
    signal.throwIfAborted();
    if ("best" in line) return summarize(line);
    if (!("frame" in line)) throw new ServiceError(line.error ?? line);
    const { frame, time, blur, usable, max_blur } = line;
    scores.push({ frame, time, blur, usable, max_blur });
    slider.max = frame;
    $("#progress").textContent = `${scores.length} frames scored.`;
    redraw();
  }
  throw new Error("the stream ended early");
}

slider.oninput = () => {
  $("#frame-value").value = slider.value;
  redraw();
};
chart.onclick = ({ offsetX }) => {
  const share = (offsetX - MARGIN.left) / (chart.clientWidth - MARGIN.left - MARGIN.right);
  choose(Math.floor(share * scores.length));
};
new ResizeObserver(redraw).observe(chart);
