// A reply to /answer, laid out for its kind of question.
import { isRetracted } from "../shared/citation.js";
import { announce, button, counted, el } from "../shared/dom.js";
import { save } from "../shared/download.js";
import { action } from "../shared/states.js";
import { confidence } from "./confidence.js";
import { passage, quotations } from "./evidence.js";
import { answersCsv } from "./spreadsheet.js";

const NOTHING = "The text doesn't say";
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** The reply in a line, for a screen reader. */
export function headline({ type, answers }) {
  if (!answers.length) return `${NOTHING}.`;
  if (type === "summary") return `A summary in ${counted(answers[0].evidence.length, "quoted sentence")}.`;
  return `${counted(answers.length, "answer")}: ${answers.map(({ text }) => text).join("; ")}.`;
}

export function results(reply, asked, showGuesses) {
  const { type, answers } = reply;
  const layout = { yesno: verdict, summary }[type] ?? phrase;
  const cards = answers.map((answer) => layout(answer, reply, asked));
  const titles = { list: `A list of ${answers.length}`, yesno: "Yes or no", summary: "Summary" };
  const title = answers.length ? (titles[type] ?? counted(answers.length, "answer")) : "No answer";
  const hasRows = answers.length || reply.nearest?.length;
  return el(
    "div.results.stack",
    el(
      "div.row",
      el("h2.grow", asked.body.min_score === 0 && answers.length ? "Weak guesses" : title),
      asked.link && copyButton(asked.link),
      hasRows && button("Download CSV", () => save("answers.csv", answersCsv(asked.body.question, reply)), ".quiet"),
    ),
    !answers.length ? noAnswer(reply, asked, showGuesses) : type === "list" ? el("div.card.rows", cards) : cards,
  );
}

function copyButton(link) {
  const control = action("Copy link", copy, ".quiet");
  async function copy() {
    // Browsers offer the clipboard only on localhost and over HTTPS.
    if (!navigator.clipboard) return void prompt("Copy this link:", link);
    await navigator.clipboard.writeText(link);
    control.textContent = "Link copied";
    announce("Link copied.");
  }
  return control;
}

function head(title, answer, reply) {
  const isUnsound = answer.evidence.some(backs) && answer.evidence.filter(backs).every(isRetracted);
  // A summary is neither right nor wrong.
  const chance = reply.type !== "summary" && confidence(answer.score, reply.calibrated);
  return [
    el("div.answer-head", el("h3", { dir: "auto" }, title), chance),
    isUnsound && el("p.failure", "This answer rests only on retracted work."),
  ];
}

const backs = (evidence) => evidence.stance !== "opposes";

function phrase(answer, reply, asked) {
  const isItem = reply.type === "list";
  return el(
    isItem ? "article.answer" : "article.answer.card",
    head(answer.text, answer, reply),
    answer.variants.length && el("p.hint", `Also written as: ${answer.variants.join("; ")}`),
    quotations(answer.evidence, asked, isItem ? 1 : 2),
  );
}

/** A stance is relative to the answer, so under "No" the supporting quotes are those that say no. */
function verdict(answer, reply, asked) {
  const [agreeing, opposing] = [answer.evidence.filter(backs), answer.evidence.filter((each) => !backs(each))];
  const other = answer.text === "yes" ? "no" : "yes";
  const side = (word, evidence) =>
    el(
      `section.side.says-${word}`,
      el("h4", `Evidence for “${word}”`, el("span.badge", String(evidence.length))),
      evidence.length ? quotations(evidence, asked, 3) : el("p.hint", "None in the sentences that were read."),
    );
  return el(
    "article.answer.card",
    head(capitalised(answer.text), answer, reply),
    agreeing.length && opposing.length && el("p.notice", "The sources disagree. Read both sides."),
    el(opposing.length ? "div.halves" : "div.stack", side(answer.text, agreeing), side(other, opposing)),
  );
}

function summary(answer, reply, asked) {
  return el("article.answer.card", head("In the sources' own words", answer, reply), passage(answer.evidence, asked));
}

function noAnswer({ nearest = [] }, asked, showGuesses) {
  const advice = asked.body.filters ? "Loosen the filters, or try other words." : "Try other words, or another source.";
  return el(
    "article.answer.card",
    el("h3", NOTHING),
    el(
      "p.hint",
      nearest.length ? "These sentences came nearest, but none answers it clearly." : `Nothing matched. ${advice}`,
    ),
    quotations(nearest, asked, 3),
    nearest.length && asked.body.min_score !== 0 && el("div.row", button("Show weak guesses", showGuesses)),
  );
}
