// Starting an evidence table.
import { path, post } from "../shared/api.js";
import { followCollections } from "../shared/collections.js";
import { button, byId, counted, el, fill, numberOrNull, onSubmit } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { Filters } from "../shared/filters.js";
import { JobList } from "../shared/jobs.js";
import { action, attempt } from "../shared/states.js";
import { showTable } from "./preview.js";

const USUAL = {
  "Sample size": "What was the sample size?",
  Design: "What was the study design?",
  Drug: "Which drug was tested?",
  Randomised: "Was the trial randomised?",
  "Primary outcome": "What was the primary outcome?",
  Conclusion: "What did the authors conclude?",
};
const form = byId("table-form");
const filters = new Filters(form);

const jobs = new JobList(byId("table-jobs"), {
  heading: "Tables",
  titles: { "evidence-table": "Table from" },
  tally: ({ report }) =>
    report.papers ? `${counted(report.papers, "paper")} read, ${counted(report.answered, "answer")} found.` : "",
  results(job) {
    if (!job.report.papers)
      return job.status === "succeeded" && el("p.hint", "No paper matched. Loosen the subject or the filters.");
    const saveAs = (format) => () =>
      download(`evidence-table.${format}`, `${path`jobs/${job.id}/result`}?format=${format}`);
    return el(
      "div.row",
      button("Show", () => showTable(job)),
      action("Download CSV", saveAs("csv"), ".quiet"),
      action("Download Excel", saveAs("xlsx"), ".quiet"),
    );
  },
  onEnd: (job, isOwn) => isOwn && job.report.papers && showTable(job),
});

export const showTables = () => jobs.refresh();

const questions = () => form.questions.value.split("\n").filter((line) => line.trim());
const add = (question) => (form.questions.value = [...new Set([...questions(), question])].join("\n"));

fill(
  byId("suggested"),
  Object.entries(USUAL).map(([name, question]) => button(`+ ${name}`, () => add(question), ".chip")),
);
followCollections(form.collection);
onSubmit(form, () =>
  attempt(form.querySelector("button.primary"), async () => {
    const body = {
      questions: questions(),
      query: form.query.value.trim() || null,
      limit: numberOrNull(form.limit),
      filters: filters.forRequest(),
    };
    jobs.add(await post(path`collections/${form.collection.value}/evidence-tables`, body), true);
  }),
);
