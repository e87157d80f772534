import { request } from "./api.js";
import { announce, el } from "./dom.js";

const KEPT_MS = 60_000;

export function save(name, content) {
  const href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  announce(`Downloaded ${name}.`);
}

/** A plain link could not carry the key. */
export const download = async (name, url) => save(name, await (await request(url)).blob());
