// The server counts code points, and JavaScript counts UTF-16 units: an emoji is one of those and two of these.
import { el } from "./dom.js";

export const lengthOf = (text) => [...text].length;

/** The pieces of `text` before, between and after ascending code point offsets. */
export function cut(text, offsets) {
  const pieces = [];
  let [unit, point] = [0, 0];
  for (const offset of offsets) {
    const from = unit;
    for (; point < offset && unit < text.length; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    pieces.push(text.slice(from, unit));
  }
  return [...pieces, text.slice(unit)];
}

export function highlighted(text, start, end) {
  const [before, quote, after] = cut(text, [start, end]);
  return [before, el("mark", quote), after];
}

/** Metadata is free JSON, so a field may hold anything. */
export function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("; ");
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}
