// What an import did, and what it left out.
import { path } from "../shared/api.js";
import { counted, el } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { action } from "../shared/states.js";

const COUNTS = {
  added: "added",
  updated: "updated",
  unchanged: "already there",
  deleted: "deleted",
  skipped_count: "skipped",
};
const FEW_SKIPS = 5;

export function importCounts({ report, status }) {
  if (!report.records) return status === "succeeded" ? "Nothing was found to import." : "";
  const counts = Object.entries(COUNTS).filter(([field]) => report[field] || field === "added");
  const written = counts.map(([field, word]) => `${report[field].toLocaleString("en")} ${word}`).join(", ");
  return `${counted(report.records, "record")}: ${written}.`;
}

export function importResults({ id, collection, report }) {
  const { renamed, skipped, skipped_count: count } = report;
  const downloadAll = () => download("import-report.json", path`jobs/${id}/result`);
  return [
    renamed &&
      el("p.hint", `${counted(renamed, "document")} got a new id, because a different text holds the one given.`),
    count &&
      el(
        "details",
        { open: count <= FEW_SKIPS },
        el("summary", "What was skipped, and why"),
        el(
          "ul.skips",
          { tabIndex: 0 },
          skipped.map(({ place, cause }) => el("li", el("strong", place), `: ${cause}`)),
        ),
        count > FEW_SKIPS && el("div.row", action("Download the full report", downloadAll)),
      ),
    report.records > count &&
      el("a.hint.onward", { href: `#ask?${new URLSearchParams({ collection })}` }, `Ask ${collection} a question`),
  ];
}
