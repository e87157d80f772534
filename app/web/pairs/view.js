// Generating question-answer pairs.
import { path, post } from "../shared/api.js";
import { followCollections } from "../shared/collections.js";
import { button, byId, counted, el, numberOrNull, onSubmit } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { JobList } from "../shared/jobs.js";
import { action, attempt } from "../shared/states.js";
import { isReviewing, openReview, resumeReview } from "./review.js";

const form = byId("pairs-form");

const jobs = new JobList(byId("pairs-jobs"), {
  heading: "Runs",
  titles: { "qa-pairs": "Pairs from" },
  tally({ report, status }) {
    if (!report.documents) return status === "running" ? "Loading the models. The first run also downloads them." : "";
    return `${counted(report.pairs, "pair")} from ${counted(report.documents, "document")}.`;
  },
  results({ id, report, status }) {
    if (!report.pairs)
      return status === "succeeded" && el("p.hint", "No question passed the checks. Try more documents.");
    const downloadAll = () => download("pairs.csv", `${path`jobs/${id}/result`}?format=csv`);
    return el(
      "div.row",
      button("Review", () => openReview(id)),
      action("Download unreviewed CSV", downloadAll, ".quiet"),
    );
  },
  onEnd: (job, isOwn) => isOwn && job.report.pairs && !isReviewing() && openReview(job.id),
});

export function showPairs() {
  jobs.refresh();
  resumeReview();
}

followCollections(form.collection);
onSubmit(form, () =>
  attempt(form.querySelector("button.primary"), async () => {
    const body = {
      generator: form.generator.value || null,
      limit: numberOrNull(form.limit),
      max_pairs: numberOrNull(form.max_pairs),
    };
    jobs.add(await post(path`collections/${form.collection.value}/qa-pairs`, body), true);
  }),
);
