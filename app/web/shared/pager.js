import { button, el } from "./dom.js";

/** Previous and Next, or nothing when everything fits on one page. */
export function pager(offset, size, total, goTo) {
  if (total <= size) return null;
  const [first, last, all] = [offset + 1, Math.min(offset + size, total), total].map((n) => n.toLocaleString("en"));
  return el(
    "div.row.spread",
    button("Previous", () => goTo(offset - size), "", { disabled: offset === 0 }),
    el("span.hint", `${first}–${last} of ${all}`),
    button("Next", () => goTo(offset + size), "", { disabled: offset + size >= total }),
  );
}
