// A reviewer's verdicts and edits, saved in this browser at each keystroke.
import { lengthOf } from "../shared/text.js";

// One entry for each pair, so that two browser tabs cannot overwrite each other's work.
const keyOf = (pair) => `medspan.review.${pair.job}.${pair.number}`;

/** The `question`, `answer` and `verdict` ("accepted", "rejected" or none) as they now stand. */
export function decisionOn(pair) {
  return { question: pair.question, answer: pair.answer, ...JSON.parse(localStorage.getItem(keyOf(pair))) };
}

export function decide(pair, change) {
  localStorage.setItem(keyOf(pair), JSON.stringify({ ...JSON.parse(localStorage.getItem(keyOf(pair))), ...change }));
}

/** Where the answer stands in the context, as whole words in any case, and nearest to the generated one. */
export function placeOf(pair, answer) {
  if (answer === pair.answer) return { start: pair.answer_start, quote: answer };
  if (!answer.trim()) return null;
  const words = answer
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  const matches = [...pair.context.matchAll(new RegExp(`(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}])`, "giu"))];
  const places = matches.map((match) => ({ start: lengthOf(pair.context.slice(0, match.index)), quote: match[0] }));
  const distance = ({ start }) => Math.abs(start - pair.answer_start);
  return places.sort((one, other) => distance(one) - distance(other))[0] ?? null;
}

/** What stops a pair from being trained on, if anything. */
export function flawIn(pair, { question, answer }) {
  if (!question.trim()) return "Write a question.";
  return placeOf(pair, answer) ? "" : "The answer must be whole words quoted from the passage.";
}

/** "accepted", "rejected", "flawed" (accepted, but since edited into something unusable) or "open". */
export function standingOf(pair) {
  const decision = decisionOn(pair);
  return decision.verdict === "accepted" && flawIn(pair, decision) ? "flawed" : (decision.verdict ?? "open");
}

/** The accepted pairs as JSON Lines, which `medspan-train adapt --labelled` reads. */
export function trainingFile(pairs) {
  const lines = pairs
    .filter((pair) => standingOf(pair) === "accepted")
    .map((pair) => {
      const { question, answer } = decisionOn(pair);
      const { start, quote } = placeOf(pair, answer);
      const { id, context, document_id } = pair;
      return `${JSON.stringify({ id, question: question.trim(), answer: quote, context, answer_start: start, document_id })}\n`;
    });
  return lines.join("");
}
