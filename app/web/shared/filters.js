// The filter fields, which the question and table forms share.
import { button, el, fill, numberOrNull } from "./dom.js";

const YEAR = { type: "number", min: 0, max: 9999, placeholder: "Any" };
const FIELDS = [
  ["from", "From year", YEAR],
  ["to", "To year", YEAR],
  ["journal", "Journals", { placeholder: "Lancet; BMJ" }],
  ["publication", "Publication types", { placeholder: "Clinical Trial" }],
  ["ids", "PMIDs, DOIs or ids", { placeholder: "Any" }],
];

const listed = (field, separator) =>
  field.value
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

export class Filters {
  constructor(form) {
    this.form = form;
    this.element = form.querySelector(".filters");
    this.badge = el("span.badge.in-use");
    fill(
      this.element,
      el("summary", "Filters ", this.badge),
      el(
        "div.fields",
        FIELDS.map(([name, label, properties]) => el("label", label, el("input", { name, ...properties }))),
      ),
      el(
        "div.row.spread",
        el("label.inline", el("input", { type: "checkbox", name: "unretracted" }), "Leave out retracted papers"),
        button("Clear filters", () => this.restore(new URLSearchParams()), ".link"),
      ),
    );
    this.element.addEventListener("input", () => this.#follow());
    // A browser cannot point at a wrong value that is folded away.
    this.element.addEventListener("invalid", () => (this.element.open = true), true);
  }

  /** The fields that are filled in, as pairs for a URL. */
  entries() {
    const typed = FIELDS.map(([name]) => [name, this.form[name].value.trim()]).filter(([, value]) => value);
    return this.form.unretracted.checked ? [...typed, ["unretracted", "1"]] : typed;
  }

  restore(parameters) {
    for (const [name] of FIELDS) this.form[name].value = parameters.get(name) ?? "";
    this.form.unretracted.checked = parameters.has("unretracted");
    this.#follow();
  }

  /** A wrong value in a hidden field would stop the form without a word, unless the field is disabled. */
  setOffered(isOffered) {
    this.element.hidden = !isOffered;
    for (const field of this.element.querySelectorAll("input")) field.disabled = !isOffered;
  }

  /** As the API takes them. A journal's name may hold a comma, and an old DOI a semicolon, after ".CO". */
  forRequest() {
    if (!this.entries().length) return null;
    const { form } = this;
    const ids = listed(form.ids, /[\s,]|(?<!\.co);/i);
    const lists = { journal: listed(form.journal, ";"), publication_types: listed(form.publication, ";") };
    const metadata = Object.fromEntries(Object.entries(lists).filter(([, values]) => values.length));
    if (form.unretracted.checked) metadata.retracted = false;
    return {
      ids: ids.length ? ids : null,
      year_from: numberOrNull(form.from),
      year_to: numberOrNull(form.to),
      metadata,
    };
  }

  #follow() {
    this.form.to.min = this.form.from.value || YEAR.min;
    const { length } = this.entries();
    fill(this.badge, length && `${length} in use`);
  }
}
