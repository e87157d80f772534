// One pair, to accept, edit or reject.
import { button, el, fill } from "../shared/dom.js";
import { cut, lengthOf } from "../shared/text.js";
import { decide, decisionOn, flawIn, placeOf, standingOf } from "./decisions.js";

const AROUND = 160;
const UNSAVED = "The browser could not save this change. Download the accepted pairs, then clear this site's data.";

function passage(pair, place, isWhole) {
  const { start, quote: answer } = place ?? { start: pair.answer_start, quote: "" };
  let [before, quote, after] = cut(pair.context, [start, start + lengthOf(answer)]);
  if (!isWhole && before.length > AROUND) before = before.slice(-AROUND).replace(/^\S*/, "…");
  if (!isWhole && after.length > AROUND) after = after.slice(0, AROUND).replace(/\S*$/, "…");
  return [before, quote && el("mark", quote), after];
}

export function pairCard(pair, onChange) {
  const flaw = el("p.flaw", { id: `flaw-${pair.number}`, role: "status" });
  const [question, answer] = ["question", "answer"].map((name) => {
    const field = el("textarea", {
      rows: 1,
      value: decisionOn(pair)[name],
      oninput: () => change({ [name]: field.value }),
    });
    field.onkeydown = (event) => event.key === "Enter" && event.preventDefault();
    field.setAttribute("aria-describedby", flaw.id);
    return field;
  });
  const verdictButton = (label, verdict) =>
    button(label, () => change({ verdict: decisionOn(pair).verdict === verdict ? null : verdict }), `.${verdict}`);
  const [accept, reject] = [verdictButton("Accept", "accepted"), verdictButton("Reject", "rejected")];
  const context = el("blockquote", { dir: "auto" });
  let isWhole = false;
  const toggle = button("Whole passage", () => ((isWhole = !isWhole), show()), ".link");
  const card = el(
    "article.card.pair",
    { ariaLabel: `Pair ${pair.number + 1}` },
    el("div.pair-fields", el("label", "Question", question), el("label", "Answer", answer)),
    flaw,
    context,
    el("div.row", accept, reject, el("span.hint.when", pair.document_id), pair.context.length > AROUND * 2 && toggle),
  );

  function change(update) {
    try {
      decide(pair, update);
    } catch {
      return fill(flaw, UNSAVED);
    }
    show();
    onChange();
  }

  function show() {
    const decision = decisionOn(pair);
    const problem = decision.verdict === "rejected" ? "" : flawIn(pair, decision);
    card.dataset.standing = standingOf(pair);
    accept.ariaPressed = decision.verdict === "accepted";
    reject.ariaPressed = decision.verdict === "rejected";
    toggle.ariaExpanded = isWhole;
    if (flaw.textContent !== problem) fill(flaw, problem);
    fill(context, passage(pair, placeOf(pair, decision.answer), isWhole || pair.context.length <= AROUND * 2));
  }

  show();
  return card;
}
