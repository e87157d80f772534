// Questions that the demo collection answers, one of each kind.
import { button, byId, el, fill } from "../shared/dom.js";

const FOR_THE_DEMO = [
  "Which gene is mutated in cystic fibrosis?",
  "Does examplumab reduce migraine attacks?",
  "Which drugs are used to treat tuberculosis?",
  "How does metformin lower blood glucose?",
];
const WITH_TEXT = {
  question: "Which drug reverses dabigatran?",
  text: "Dabigatran is an oral inhibitor of thrombin. Idarucizumab, an antibody fragment, reverses dabigatran within minutes.",
};
let shownForDemo = null;

export function showExamples(hasDemo, ask) {
  if (hasDemo === shownForDemo) return;
  shownForDemo = hasDemo;
  const chip = (question, text) => button(question, () => ask(question, text), ".chip");
  fill(
    byId("examples"),
    el("span.hint", hasDemo ? "Try the demo collection:" : "Try it on a model-written sample:"),
    hasDemo ? FOR_THE_DEMO.map((question) => chip(question)) : chip(WITH_TEXT.question, WITH_TEXT.text),
  ).classList.toggle("needs-empty-text", !hasDemo);
}
