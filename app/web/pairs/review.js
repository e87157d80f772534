// Going through a run's pairs, a page at a time.
import { path } from "../shared/api.js";
import { button, byId, counted, el, fill } from "../shared/dom.js";
import { save } from "../shared/download.js";
import { firstLines } from "../shared/lines.js";
import { pager } from "../shared/pager.js";
import { Panel } from "../shared/states.js";
import { pairCard } from "./card.js";
import { standingOf, trainingFile } from "./decisions.js";

const [PAGE, MOST] = [10, 5000];
const [OPEN_RUN, FILE] = ["medspan.reviewing", "reviewed-pairs.jsonl"];
const panel = new Panel(byId("review"));
let redraw = null;

export const isReviewing = () => Boolean(panel.element.querySelector(".pair"));

export async function openReview(job) {
  sessionStorage.setItem(OPEN_RUN, job);
  if (await load(job)) panel.reveal();
}

/** After a reload, opens the run that was being reviewed. */
export function resumeReview() {
  const job = sessionStorage.getItem(OPEN_RUN);
  if (job && !isReviewing() && !panel.element.ariaBusy) load(job);
}

function load(job) {
  return panel.load("Fetching the pairs…", async (signal) => {
    const rows = await firstLines(`${path`jobs/${job}/result`}?format=jsonl`, MOST, signal);
    return review(rows.map((row, number) => ({ ...row, job, number })));
  });
}

function review(pairs) {
  const [tally, list] = [el("span.grow", { role: "status" }), el("div.stack")];
  const downloadButton = button("Download accepted", () => save(FILE, trainingFile(pairs)), ".primary");
  let offset =
    Math.floor(
      Math.max(
        pairs.findIndex((pair) => standingOf(pair) === "open"),
        0,
      ) / PAGE,
    ) * PAGE;

  function count() {
    const totals = { accepted: 0, rejected: 0, open: 0, flawed: 0 };
    for (const pair of pairs) totals[standingOf(pair)]++;
    const flawed = totals.flawed ? `, ${totals.flawed} to mend` : "";
    const text = `${totals.accepted} accepted, ${totals.rejected} rejected, ${totals.open} to go${flawed}`;
    // A screen reader would repeat it at each keystroke.
    if (tally.textContent !== text) fill(tally, text);
    downloadButton.disabled = !totals.accepted;
  }

  function turnTo(start) {
    offset = start;
    redraw();
    panel.reveal();
  }

  redraw = () => {
    fill(
      list,
      pairs.slice(offset, offset + PAGE).map((pair) => pairCard(pair, count)),
      pager(offset, PAGE, pairs.length, turnTo),
    );
    count();
  };
  redraw();
  return [
    el("h2", `Review ${pairs.length === MOST ? "the first " : ""}${counted(pairs.length, "pair")}`),
    el(
      "p.hint",
      "Your work is saved in this browser. To train on it: ",
      el("code", `medspan-train adapt --labelled ${FILE}`),
    ),
    el("div.row.review-bar", tally, downloadButton),
    list,
  ];
}

// Another browser tab may be reviewing the same run.
addEventListener("storage", () => redraw?.());
