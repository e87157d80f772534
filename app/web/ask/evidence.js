// A quote in its sentence, with its citation.
import { citation, isRetracted } from "../shared/citation.js";
import { counted, el, firstFew } from "../shared/dom.js";
import { highlighted } from "../shared/text.js";
import { openDocument, opener } from "../shared/viewer.js";

function quotation(evidence, asked, isCited = true) {
  const { context, context_start: from, start, end, quote } = evidence;
  const opening = [asked.titleOf(evidence), asked.loaderOf(evidence), evidence];
  // Selecting words to copy them is not a click.
  const onclick = () => getSelection().isCollapsed && openDocument(...opening);
  return el(
    isRetracted(evidence) ? "div.evidence.is-retracted" : "div.evidence",
    el(
      "blockquote",
      { onclick, dir: "auto" },
      quote === context ? context : highlighted(context, start - from, end - from),
    ),
    isCited && citation(evidence, opener(...opening)),
  );
}

/** Sentences to be read in order. A run from one place is cited once, at its end. */
export function passage(evidence, asked) {
  const placeOf = (each) => each && JSON.stringify([each.document_id, each.page, each.section]);
  const sentences = evidence.map((each, at) => quotation(each, asked, placeOf(each) !== placeOf(evidence[at + 1])));
  return el("div.passage", sentences);
}

export function quotations(evidence, asked, few = 2) {
  // A retraction must not be folded away behind "Show more".
  const label = (more) => {
    const retracted = evidence.slice(few).filter(isRetracted).length;
    return counted(more, "more quote") + (retracted ? ` (${retracted} retracted)` : "");
  };
  return firstFew(evidence, few, (each) => quotation(each, asked), label);
}
