// The list of collections, which every section's menu follows.
import { get } from "./api.js";
import { byId, counted, el, fill } from "./dom.js";
import { failure } from "./states.js";

export const DEMO = "demo";
const listeners = [];
const chosen = new WeakMap();
let newest = 0;

export const onCollections = (listener) => listeners.push(listener);

export async function refreshCollections() {
  const turn = ++newest;
  const { collections, error } = await get("collections").catch((error) => ({ error }));
  if (turn !== newest) return;
  // The banner already says when the server is out of reach.
  fill(byId("trouble"), error && error.code !== "offline" && failure(error, refreshCollections));
  if (collections) for (const listener of listeners) listener(collections);
}

/** Selects a name even if the list lacks it, so that the server says it is missing and no other is used instead. */
export function choose(select, name) {
  if (![...select.options].some((option) => option.value === name)) select.prepend(el("option", { value: name }, name));
  select.value = name;
  chosen.set(select, name);
}

/** Keeps a menu filled. Until the user chooses, it shows a collection of their own rather than the demo. */
export function followCollections(select, lastOption) {
  select.addEventListener("change", () => chosen.set(select, select.value));
  select.form.addEventListener("submit", () => select.value && chosen.set(select, select.value));
  addEventListener("collection-deleted", ({ detail }) => chosen.get(select) === detail && chosen.delete(select));
  onCollections((collections) => {
    const names = collections.map(({ name }) => name);
    const options = collections.map(({ name, documents }) =>
      el("option", { value: name }, `${name} (${counted(documents, "document")})`),
    );
    const none = !names.length && el("option", { value: "" }, "None yet: add papers in the Library");
    fill(select, options, lastOption ?? none);
    if (chosen.has(select)) choose(select, chosen.get(select));
    else
      select.value = names.find((name) => name === "default") ?? names.find((name) => name !== DEMO) ?? names[0] ?? "";
  });
}
