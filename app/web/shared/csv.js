// CSV whose text stays text in a spreadsheet.

const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
const FORMULA = /^([\t\r\n']|\s*[=+\-@＝＋－＠])/;
// What a spreadsheet would turn into a date, a time or another number: 1-2, 007, 15%, 2E5, SEPT2.
const REWRITTEN = new RegExp(
  String.raw`^\s*([$€£(]?[\d.][\d\s.,:/%e+)-]*([ap]m)?|true|false|[\d\s,/-]*${MONTH}[\s,./-]*\d[\d\s,/-]*|\d\d?[\s/-]${MONTH})\s*$`,
  "i",
);
const LONGEST_REWRITTEN = 40;
const PLAIN_INTEGER = /^[1-9]\d{0,10}$/;

function cell(value) {
  if (typeof value === "number") return value;
  const text = value ?? "";
  const isRewritten = text.length <= LONGEST_REWRITTEN && REWRITTEN.test(text) && !PLAIN_INTEGER.test(text);
  return `"${FORMULA.test(text) || isRewritten ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Excel reads a file without the byte-order mark in a legacy encoding. */
export const toCsv = (rows) => `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
