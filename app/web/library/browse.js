// Looking through a collection, and deleting from it.
import { get, path, post, remove } from "../shared/api.js";
import { citation } from "../shared/citation.js";
import { choose, followCollections, onCollections, refreshCollections } from "../shared/collections.js";
import { confirmDeletion } from "../shared/confirm.js";
import { announce, byId, counted, el, onSubmit } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { pager } from "../shared/pager.js";
import { Panel, action, empty } from "../shared/states.js";
import { opener, storedDocument } from "../shared/viewer.js";

const [PAGE, HITS, SNIPPET] = [10, 30, 300];
const form = byId("browse-form");
const documents = new Panel(byId("documents"));
let [offset, query] = [0, ""];

export function browse(collection) {
  choose(form.collection, collection);
  [offset, query, form.query.value] = [0, "", ""];
}

function show() {
  const collection = form.collection.value;
  form.hidden = !collection;
  if (!collection) return documents.show(empty("No papers yet", "Drop some files above, or import from PubMed."));
  return documents.load("Fetching documents…", (signal) =>
    query ? found(collection, signal) : page(collection, signal),
  );
}

async function found(collection, signal) {
  const { hits } = await post("retrieve", { query, collection, top_k: HITS }, signal);
  const summary = hits.length === HITS ? `The best ${HITS} matches` : `${counted(hits.length, "document")} found`;
  announce(summary);
  if (!hits.length) return empty("Nothing matches", "Try other words, or clear the search.");
  return [
    el("p.hint", summary),
    el(
      "ul.card.rows",
      hits.map((hit) => entry(collection, { ...hit, id: hit.document_id })),
    ),
  ];
}

async function page(collection, signal) {
  const reply = await get(`${path`collections/${collection}/documents`}?limit=${PAGE}&offset=${offset}`, signal);
  if (offset && !reply.documents.length) {
    offset = Math.max(Math.ceil(reply.total / PAGE) - 1, 0) * PAGE;
    return page(collection, signal);
  }
  return [
    el(
      "div.row",
      el("span.hint.grow", counted(reply.total, "document")),
      action("Export", () => download(`${collection}.jsonl`, path`collections/${collection}/export`), ".quiet"),
      action("Delete collection", () => deleteCollection(collection), ".quiet.danger"),
    ),
    reply.total
      ? el(
          "ul.card.rows",
          reply.documents.map((each) => entry(collection, each)),
        )
      : empty("This collection is empty", "Add papers to it above."),
    pager(offset, PAGE, reply.total, turnTo),
  ];
}

async function turnTo(start) {
  offset = start;
  await show();
  byId("documents-title").scrollIntoView();
}

function entry(collection, source) {
  const title = source.title || source.id;
  const onDelete = () => deleteDocument(collection, source.id, title);
  return el(
    "li",
    el(
      "div.row.entry",
      opener(title, storedDocument(collection, source.id)),
      action("Delete", onDelete, ".quiet.danger", { ariaLabel: `Delete ${title}` }),
    ),
    source.text && el("p.snippet", source.text.slice(0, SNIPPET)),
    citation(source),
  );
}

async function deleteDocument(collection, id, title) {
  if (
    !(await confirmDeletion(
      "Delete this document?",
      `“${title}” will be removed from the collection ${collection}. This cannot be undone.`,
    ))
  )
    return;
  await remove(path`collections/${collection}/documents/${id}`);
  announce(`Deleted ${title}.`);
  await refreshCollections();
}

async function deleteCollection(collection) {
  const { documents: size } = await get(path`collections/${collection}`);
  const consequence = `Its ${counted(size, "document")}, tables and pairs will go with it. This cannot be undone.`;
  if (!(await confirmDeletion(`Delete the collection ${collection}?`, consequence))) return;
  await remove(path`collections/${collection}`);
  announce(`Deleted ${collection}.`);
  dispatchEvent(new CustomEvent("collection-deleted", { detail: collection }));
  offset = 0;
  await refreshCollections();
}

function search() {
  [offset, query] = [0, form.query.value.trim()];
  show();
}

followCollections(form.collection);
onCollections(() => byId("library").hidden || show());
onSubmit(form, search);
form.collection.addEventListener("change", search);
form.query.addEventListener("input", () => form.query.value || search());
