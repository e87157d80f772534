// A reply as CSV, with a row for each quote.
import { isRetracted } from "../shared/citation.js";
import { toCsv } from "../shared/csv.js";
import { asText } from "../shared/text.js";

const ANSWER_COLUMNS = ["question", "type", "answer", "score", "calibrated", "variants"];
const EVIDENCE_COLUMNS = [
  "stance",
  "quote",
  "context",
  "title",
  "document_id",
  "url",
  "page",
  "section",
  "field",
  "start",
  "end",
];
const METADATA_COLUMNS = ["authors", "journal", "year", "doi"];

export function answersCsv(question, { type, answers, nearest, calibrated }) {
  const yesOrNo = (value) => (value ? "yes" : "no");
  const unanswered = { text: "(no answer: nearest sentence)", variants: [], evidence: nearest };
  // A summary is neither right nor wrong.
  const shown = (score) => (type === "summary" ? null : score && Number(score.toFixed(3)));
  const rows = (answers.length ? answers : [unanswered]).flatMap(({ text, score, variants, evidence }) =>
    evidence.map((each) => [
      ...[question, type, text, shown(score), yesOrNo(calibrated), asText(variants)],
      yesOrNo(isRetracted(each)),
      ...EVIDENCE_COLUMNS.map((name) => each[name]),
      ...METADATA_COLUMNS.map((name) => asText(each.metadata[name])),
    ]),
  );
  return toCsv([[...ANSWER_COLUMNS, "retracted", ...EVIDENCE_COLUMNS, ...METADATA_COLUMNS], ...rows]);
}
