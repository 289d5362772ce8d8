// The blurry regions and the valid area, painted over the picture.

import { $, Card } from "./card.js";
import { percent } from "./words.js";

// Red, green, blue and strength. The swatches in style.css match.
const BLURRY = [0, 110, 255, 0.45];
const UNREADABLE = [255, 196, 0, 0.7];
const OUTSIDE = [124, 92, 214, 0.7];
const VALID = 255;
const MAX_SIDE = 1600; // pixels of a canvas; a card is never wider

export const maskCard = new Card("mask");
export const validCard = new Card("valid");

// Smoothing suits a picture, but would invent values between those of a map.
async function pixelsOf(blob, { smooth = false } = {}) {
  const bitmap = await createImageBitmap(await blob);
  const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const context = new OffscreenCanvas(width, height).getContext("2d");
  Object.assign(context, { imageSmoothingEnabled: smooth, imageSmoothingQuality: "high" });
  context.fillStyle = "white"; // behind transparent pixels, which would not show a tint
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

// `tintAt` takes a pixel's offset in the RGBA data, and gives its tint or nothing.
function paint(canvas, picture, tintAt) {
  const { width, height } = picture;
  const data = picture.data.slice();
  for (let offset = 0; offset < data.length; offset += 4) {
    const tint = tintAt(offset);
    for (let channel = 0; tint && channel < 3; channel++) {
      data[offset + channel] += tint[3] * (tint[channel] - data[offset + channel]);
    }
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(new ImageData(data, width, height), 0, 0);
}

async function layers(subject, signal, ...outputs) {
  const loaded = await Promise.all([
    pixelsOf(subject.original(), { smooth: true }),
    ...outputs.map((output) => pixelsOf(subject.map(output))),
  ]);
  signal.throwIfAborted();
  return loaded;
}

export async function showMask(subject, signal) {
  const slider = $("#confidence");
  const describe = () => {
    $("#confidence-value").value = slider.valueAsNumber.toFixed(2);
    const output = $("#output").value;
    maskCard.offer(subject.download("mask", { output, min_confidence: slider.value }, output));
  };
  (slider.oninput = $("#output").onchange = describe)();
  // The probabilities are fetched once, so that the slider answers at once.
  const [picture, probability, area] = await layers(subject, signal, "probability", "valid");
  slider.oninput = () => {
    describe();
    const threshold = 255 * slider.valueAsNumber;
    let [marked, field] = [0, 0];
    paint(maskCard.find("canvas"), picture, (offset) => {
      const blurry = probability.data[offset] >= threshold;
      marked += blurry;
      field += area.data[offset] > 0;
      return blurry && BLURRY;
    });
    $("#marked").textContent = `${percent(marked / (field || 1))} of the field of view is blurry`;
  };
  slider.oninput();
}

export async function showValid(subject, signal) {
  validCard.offer(subject.download("mask", { output: "valid" }, "valid"));
  const [picture, area] = await layers(subject, signal, "valid");
  paint(validCard.find("canvas"), picture, (offset) => {
    const level = area.data[offset];
    return level !== VALID && (level ? UNREADABLE : OUTSIDE);
  });
}
