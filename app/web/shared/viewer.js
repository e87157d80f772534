// The whole document, opened at a quote.
import { get, path } from "./api.js";
import { citation } from "./citation.js";
import { button, byId, el, fill } from "./dom.js";
import { Panel } from "./states.js";
import { cut, highlighted } from "./text.js";

const BLOCK = 4000;
const CHANGED = "This document has changed since it was quoted, so the quote is not marked. Ask again.";
const dialog = byId("viewer");
const body = new Panel(byId("viewer-body"));

export const storedDocument = (collection, id) => (signal) =>
  get(path`collections/${collection}/documents/${id}`, signal);

/** A document's title, as a button that opens it. */
export function opener(title, load, place) {
  return button(title, () => openDocument(title, load, place), ".link.title", { ariaHasPopup: "dialog" });
}

/** `place` has the `field`, `start`, `end` and `quote` to mark. */
export function openDocument(title, load, place) {
  fill(byId("viewer-title"), title);
  fill(byId("viewer-citation"));
  body.show();
  dialog.showModal();
  body.element.focus();
  body.load("Opening the document…", async (signal) => {
    const content = contentOf(await load(signal), place);
    requestAnimationFrame(() => body.element.querySelector("mark")?.scrollIntoView({ block: "center" }));
    return content;
  });
}

function contentOf(source, place) {
  const stands = place && cut(source[place.field] ?? "", [place.start, place.end])[1] === place.quote;
  if (stands && place.field === "title") fill(byId("viewer-title"), highlighted(source.title, place.start, place.end));
  fill(byId("viewer-citation"), citation(source));
  return [
    place && !stands && el("p.notice", CHANGED),
    source.text
      ? textOf(source, stands && place.field === "text" && place)
      : el("p.hint", "This record has only a title."),
  ];
}

function textOf({ text, parts }, place) {
  const all = parts?.[0]?.start === 0 ? parts : [{ start: 0 }, ...(parts ?? [])];
  const pieces = cut(
    text,
    all.slice(1).map((part) => part.start),
  );
  return all.map((part, index) => {
    const opensWithHeading = pieces[index].startsWith(part.section?.split(" > ").at(-1));
    const label = [part.page && `Page ${part.page}`, !opensWithHeading && part.section].filter(Boolean).join(" · ");
    const holdsQuote = place && place.end > part.start && place.start < (all[index + 1]?.start ?? Infinity);
    const [before, quote, after] = holdsQuote
      ? cut(pieces[index], [place.start - part.start, place.end - part.start])
      : [pieces[index], "", ""];
    return [label && el("h3.part", label), blocks(before, quote, after)];
  });
}

/** A book would freeze the browser as one element. In blocks, only those on screen are laid out. */
function blocks(before, quote, after) {
  const [earlier, later] = [split(before), split(after)];
  const marked = el("p.document-text", earlier.pop(), quote && el("mark", quote), later.shift());
  const distant = (text) => el("p.document-text.distant", text);
  return [earlier.map(distant), marked, later.map(distant)];
}

function split(text) {
  const pieces = [];
  for (let from = 0; from < text.length;) {
    const ahead = text.slice(from + BLOCK, from + 2 * BLOCK);
    const gap = ahead.includes("\n") ? ahead.indexOf("\n") : ahead.indexOf(" ");
    let to = from + BLOCK + (gap < 0 ? BLOCK : gap + 1);
    if (text.codePointAt(to - 1) > 0xffff) to++;
    pieces.push(text.slice(from, to));
    from = to;
  }
  return pieces;
}

dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
