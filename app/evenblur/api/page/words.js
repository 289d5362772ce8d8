// The service's terms and numbers, as the page puts them.

// For each reason, a name and a sentence.
export const REASONS = {
  defocus: ["out of focus", "Fine detail is lost in every direction."],
  motion: ["blurred by motion", "The camera or the scene moved during the shot."],
  "partly-blurry": ["partly blurry", "Some of it is sharp, but too little."],
  obscured: ["obscured", "Smoke, fluid or a wall against the lens hides the scene."],
  "no-scene": ["no scene", "It shows noise, a test pattern or a title card."],
  dark: ["too dark", "Too much of it is too dark to read."],
  overexposed: ["overexposed", "Too much of it is washed out by light."],
  flat: ["no detail", "It is one even tone, with nothing to judge by."],
  "too-small": ["too small", "It has too few pixels to judge by."],
};

export const MEASURES = {
  sigma: "the scene's blur, in the picture's own pixels",
  marziliano: "how wide edges are for their height; rises with blur",
  crete: "how little a further blur changes; rises with blur",
  contrast: "how much neighbouring pixels differ; falls with blur",
  laplacian: "the amount of fine detail and noise; falls with blur",
};

export const reasonName = (reason) => REASONS[reason][0];

export const judgement = (usable, reason) => (usable ? "Usable" : `Not usable: ${reasonName(reason)}`);

export const counted = (number) => number.toLocaleString("en");

export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

export const rounded = (value) =>
  value === null ? "–" : value.toLocaleString("en", { maximumSignificantDigits: 3 });

// As a player shows it, such as 0:04.5 or 1:02:30.
export function clock(time, decimals) {
  const total = Number(time.toFixed(decimals));
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const seconds = `${total % 60 < 10 ? "0" : ""}${(total % 60).toFixed(decimals)}`;
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}
