// The question form. A question's link keeps it in the fragment, which a browser never sends to any server.
import { post } from "../shared/api.js";
import { DEMO, choose, followCollections, onCollections } from "../shared/collections.js";
import { announce, byId, el, onSubmit } from "../shared/dom.js";
import { Filters } from "../shared/filters.js";
import { Panel, empty } from "../shared/states.js";
import { storedDocument } from "../shared/viewer.js";
import { headline, results } from "./answers.js";
import { showExamples } from "./examples.js";

const PASTED = "";
const form = byId("ask-form");
const filters = new Filters(form);
const answers = new Panel(byId("answers"));
let askedLink = "#ask";

const linkOf = (parameters) => (String(parameters) ? `#ask?${parameters}` : "#ask");

export function showAsk(parameters) {
  if (linkOf(parameters) === askedLink) return;
  remember(linkOf(parameters));
  form.q.value = parameters.get("q") ?? "";
  form.type.value = parameters.get("type") ?? "";
  if (form.type.selectedIndex < 0) form.type.value = "";
  filters.restore(parameters);
  answers.show();
  if (!parameters.get("collection")) return;
  choose(form.collection, parameters.get("collection"));
  showSource();
  if (form.q.value.trim()) ask();
}

function remember(link) {
  byId("ask-link").href = askedLink = link;
}

function submit() {
  form.q.value = form.q.value.trim();
  showSource();
  if (!form.reportValidity()) return;
  const fields = [
    ["q", form.q.value],
    ["collection", form.collection.value],
    ["type", form.type.value],
  ];
  // Pasted text is not stored, so a question about it has no link.
  const entries =
    form.collection.value === PASTED ? [] : [...fields.filter(([, value]) => value), ...filters.entries()];
  const link = linkOf(new URLSearchParams(entries));
  if (link !== askedLink) history.pushState(null, "", link);
  remember(link);
  ask();
}

function ask() {
  const [question, collection] = [form.q.value, form.collection.value];
  const pasted = { id: "pasted", text: form.text.value, metadata: {} };
  const source = collection === PASTED ? { passages: [pasted] } : { collection, filters: filters.forRequest() };
  const asked = {
    body: { question, type: form.type.value || "auto", ...source },
    link: collection !== PASTED && new URL(askedLink, location.href).href,
    titleOf: (evidence) => (collection === PASTED ? "Your text" : evidence.title || evidence.document_id),
    loaderOf: (evidence) => (collection === PASTED ? () => pasted : storedDocument(collection, evidence.document_id)),
  };
  load(asked);
}

async function load(asked) {
  await answers.load("Reading…", async (signal) => {
    const reply = await post("answer", asked.body, signal);
    announce(headline(reply));
    return results(reply, asked, () => load({ ...asked, body: { ...asked.body, min_score: 0 } }));
  });
  // On a phone, open filters or a pasted text push the reply off the screen.
  answers.element.querySelector(".answer h3, .failure")?.scrollIntoView({ block: "nearest" });
}

function showSource() {
  const isPasted = form.collection.value === PASTED;
  byId("pasted").hidden = form.text.disabled = !isPasted;
  filters.setOffered(!isPasted);
}

function askExample(question, text) {
  choose(form.collection, text ? PASTED : DEMO);
  form.text.value ||= text ?? "";
  form.q.value = question;
  form.type.value = "";
  filters.restore(new URLSearchParams());
  // The answers come above the examples, where Tab would not reach them and a phone might not show them.
  form.querySelector("button.primary").focus();
  submit();
}

const pastedOption = el("option", { value: PASTED }, "Text that I paste");
form.collection.append(pastedOption);
followCollections(form.collection, pastedOption);
onCollections((collections) => {
  showSource();
  showExamples(
    collections.some(({ name }) => name === DEMO),
    askExample,
  );
  if (answers.element.ariaBusy || answers.element.querySelector(".results, .failure")) return;
  const library = el("a", { href: "#library" }, "add papers in the Library");
  answers.show(
    !collections.length && empty("There are no collections yet", "Paste some text above, or ", library, "."),
  );
});
form.collection.addEventListener("change", showSource);
form.q.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
onSubmit(form, submit);
