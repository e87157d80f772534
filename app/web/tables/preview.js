// An evidence table, a page of rows at a time.
import { get, path } from "../shared/api.js";
import { citation } from "../shared/citation.js";
import { button, byId, counted, el, fill } from "../shared/dom.js";
import { pager } from "../shared/pager.js";
import { Panel } from "../shared/states.js";
import { openDocument, opener, storedDocument } from "../shared/viewer.js";

const [PAGE, MOST] = [25, 1000];
const panel = new Panel(byId("table"));

export async function showTable(job) {
  const render = async (signal) =>
    table(await get(`${path`jobs/${job.id}/result`}?format=json&limit=${MOST}`, signal), job);
  if (await panel.load("Fetching the table…", render)) panel.reveal();
}

function table({ questions, rows }, { collection, report }) {
  const [body, controls] = [el("tbody"), el("div")];
  function showFrom(offset) {
    fill(
      body,
      rows.slice(offset, offset + PAGE).map((row) => paperRow(row, collection)),
    );
    fill(
      controls,
      pager(offset, PAGE, rows.length, (next) => (showFrom(next), panel.reveal())),
    );
  }
  showFrom(0);
  const head = el(
    "tr",
    ["Paper", ...questions.map(({ question }) => question)].map((text) => el("th", { scope: "col" }, text)),
  );
  const title = `${counted(report.papers, "paper")} from ${collection}`;
  return [
    el("h2", title),
    el(
      "p.hint",
      "Choose an answer to check it in its paper.",
      report.papers > rows.length && " The downloads have the rows after these.",
    ),
    el("div.card.table-frame", { role: "region", ariaLabel: title, tabIndex: 0 }, el("table", el("thead", head), body)),
    controls,
  ];
}

function paperRow(row, collection) {
  const opening = [row.title || row.document_id, storedDocument(collection, row.document_id)];
  return el(
    row.retracted ? "tr.is-retracted" : "tr",
    el("th", { scope: "row" }, opener(...opening), citation({ metadata: row, url: row.url })),
    row.cells.map((cell) => el("td", cell ? answerIn(cell, opening) : el("span.hint", "None found"))),
  );
}

function answerIn(cell, opening) {
  return [
    button(el("strong", cell.answer), () => openDocument(...opening, cell), ".link", { ariaHasPopup: "dialog" }),
    el("span.hint", ` score\u00a0${cell.score.toFixed(2)}`),
    [cell, ...cell.more_quotes].map(({ quote }) => !cell.answer.includes(quote) && el("blockquote", quote)),
  ];
}
