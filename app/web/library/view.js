// Adding papers, from files or from PubMed.
import { path, post } from "../shared/api.js";
import { onCollections, refreshCollections } from "../shared/collections.js";
import { byId, el, fill, numberOrNull, onSubmit } from "../shared/dom.js";
import { JobList } from "../shared/jobs.js";
import { attempt } from "../shared/states.js";
import { browse } from "./browse.js";
import { acceptDrops } from "./drops.js";
import { importCounts, importResults } from "./report.js";
import { upload } from "./upload.js";

const [destination, filesForm, pubmedForm] = ["destination", "files-form", "pubmed-form"].map(byId);

const jobs = new JobList(byId("import-jobs"), {
  heading: "Imports",
  titles: { import: "Files into", "pubmed-import": "PubMed into" },
  tally: importCounts,
  results: importResults,
  onEnd(job, isOwn) {
    if (isOwn && job.report.records > job.report.skipped_count) browse(job.collection);
    refreshCollections();
  },
});

export const showLibrary = () => jobs.refresh();

function importFiles(files) {
  if (!destination.reportValidity()) return;
  const named = ["text", "title"].filter((field) => filesForm.elements[field].value.trim());
  const columns = new URLSearchParams(named.map((field) => ["column", `${field}=${filesForm.elements[field].value}`]));
  upload(`${path`collections/${destination.collection.value}/imports`}?${columns}`, files, (job) =>
    jobs.add(job, true),
  );
}

onSubmit(pubmedForm, () => {
  if (!destination.reportValidity()) return;
  attempt(pubmedForm.querySelector("button"), async () => {
    const body = { query: pubmedForm.query.value, limit: numberOrNull(pubmedForm.limit) };
    jobs.add(await post(path`collections/${destination.collection.value}/pubmed-imports`, body), true);
  });
});
onSubmit(destination, () => byId("choose-files").focus());
onCollections((collections) =>
  fill(
    byId("collection-names"),
    collections.map(({ name }) => el("option", { value: name })),
  ),
);
acceptDrops(byId("library"), byId("drop-zone"), importFiles);
byId("choose-files").onclick = () => destination.reportValidity() && filesForm.files.click();
filesForm.files.onchange = () => {
  if (filesForm.files.files.length) importFiles([...filesForm.files.files]);
  filesForm.files.value = "";
};
