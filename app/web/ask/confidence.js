import { el } from "../shared/dom.js";

const WORDS = [
  [0.85, "Very likely"],
  [0.6, "Likely"],
  [0.3, "Possible"],
  [0, "Unlikely"],
];

/** A score in plain words. Only a calibrated one may be read as a chance. */
export function confidence(score, isCalibrated) {
  if (!isCalibrated) return el("p.confidence.hint", "Ranked only: no measured confidence");
  const percent = Math.min(Math.max(Math.round(score * 100), 1), 99);
  const [, words] = WORDS.find(([least]) => percent / 100 >= least);
  const meter = el("span.meter", { ariaHidden: "true" });
  meter.style.setProperty("--share", `${percent}%`);
  return el("p.confidence", meter, el("strong", words), el("span.hint", `${percent}% chance it is right`));
}
