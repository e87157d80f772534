// Who wrote a document and where, with its link and any warning.
import { el } from "./dom.js";
import { asText } from "./text.js";

/** Stored documents come without a `url`, so this follows the server's rule. */
function addressOf({ pmid, doi }) {
  if (pmid) return `https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(asText(pmid))}/`;
  return doi && `https://doi.org/${encodeURIComponent(asText(doi).replace(/^.*?(?=10\.)/, "")).replaceAll("%2F", "/")}`;
}

function outsideLink(address) {
  const url = URL.canParse(address) && new URL(address);
  if (!url || !["http:", "https:"].includes(url.protocol)) return null;
  const name = { "pubmed.ncbi.nlm.nih.gov": "PubMed", "doi.org": "DOI" }[url.hostname] ?? url.hostname;
  return el("a.outside", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, name);
}

function firstAuthor(authors) {
  return Array.isArray(authors) && authors.length > 1 ? `${asText(authors[0])} et al.` : authors;
}

/** Metadata is free JSON, where the word "false" would count as true. */
export const isRetracted = ({ metadata }) => /^\s*(true|yes|1)\s*$/i.test(asText(metadata.retracted));

/** `source` is a piece of evidence, a search hit or a document. `lead` goes first, such as its title. */
export function citation({ metadata, url, page, section }, lead) {
  const details = [firstAuthor(metadata.authors), metadata.journal, metadata.year, section, page && `page ${page}`];
  const written = details.map(asText).filter(Boolean).join(" · ");
  return el(
    "p.citation",
    isRetracted({ metadata }) && el("strong.badge.retracted", "Retracted"),
    lead,
    written && el("span", written),
    outsideLink(url || addressOf(metadata) || asText(metadata.url)),
    asText(metadata.note).startsWith("Model-written") && el("span.badge", "Model-written"),
  );
}
