// The server's jobs of some kinds, newest first, each followed until it ends. They outlive a reload.
import { get, path, remove } from "./api.js";
import { pause } from "./connection.js";
import { announce, button, el, fill } from "./dom.js";
import { action, failure } from "./states.js";

const SHOWN = 3;
const [FIRST_POLL_SECONDS, SLOWEST_POLL_SECONDS] = [0.25, 2];
const STATUS = {
  queued: "Waiting its turn",
  running: "Running",
  succeeded: "Done",
  failed: "Failed",
  cancelled: "Stopped",
};

const isOver = (job) => !["queued", "running"].includes(job.status);

export class JobList {
  #cards = new Map();
  #shown = SHOWN;
  #list = el("div.card.rows");
  #older = button("Show older", () => this.#showOlder(), ".link", { hidden: true });

  /** `titles` names each kind. `tally(job)` is a line of counts, and `results(job)` what an ended job offers. */
  constructor(element, { heading, titles, tally, results, onEnd }) {
    Object.assign(this, { element, titles, tally, results, onEnd });
    fill(element, el("h2", heading), this.#list, this.#older).hidden = true;
    addEventListener("collection-deleted", ({ detail }) => this.#forget(detail));
  }

  async refresh() {
    // The banner or the key dialog already says why the server gives nothing.
    const reply = await get("jobs?limit=1000").catch(() => null);
    if (!reply) return;
    const jobs = reply.jobs.filter((job) => Object.hasOwn(this.titles, job.kind));
    for (const job of jobs.filter((job, index) => index < this.#shown || !isOver(job))) this.add(job);
    this.#older.hidden = jobs.every((job) => this.#cards.has(job.id));
  }

  /** `isOwn` means that the user has just started it, and is waiting for it. */
  add(job, isOwn = false) {
    if (this.#cards.has(job.id)) return;
    const card = el("div.job", {
      role: "group",
      tabIndex: -1,
      ariaLabel: `${this.titles[job.kind]} ${job.collection}`,
    });
    Object.assign(card.dataset, { created: job.created_at, collection: job.collection });
    this.#cards.set(job.id, card);
    this.#list.insertBefore(
      card,
      [...this.#list.children].find((each) => each.dataset.created < job.created_at) ?? null,
    );
    this.element.hidden = false;
    if (isOwn) announce(`Started: ${card.ariaLabel}.`);
    this.#follow(job, card, isOwn);
  }

  #forget(collection) {
    for (const card of [...this.#list.children]) if (card.dataset.collection === collection) card.remove();
    this.element.hidden = !this.#list.children.length;
  }

  #showOlder() {
    this.#shown += 10;
    this.refresh();
  }

  async #follow(job, card, isOwn) {
    const [url, wasRunning] = [path`jobs/${job.id}`, isOwn || !isOver(job)];
    const [status, tally] = [el("span.badge"), el("p.hint")];
    const bar = el("progress", { ariaLabel: "Progress" });
    const live = el(
      "div.row",
      { hidden: isOver(job) },
      bar,
      action("Stop", () => remove(url)),
    );
    const when = new Date(job.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    fill(card, el("div.row", el("strong", card.ariaLabel), status, el("span.hint.when", when)), live, tally);
    for (let seconds = FIRST_POLL_SECONDS; ; seconds = Math.min(seconds * 1.1, SLOWEST_POLL_SECONDS)) {
      status.textContent = STATUS[job.status];
      status.dataset.status = job.status;
      if (job.progress) bar.value = job.progress;
      const isHeldUp = job.error && !isOver(job);
      if (job.report) tally.textContent = isHeldUp ? `Waiting: ${job.error.detail}` : this.tally(job);
      if (job.report && isOver(job)) break;
      if (job.report) await pause(seconds);
      try {
        job = await get(url);
      } catch (error) {
        if ([401, 404].includes(error.status))
          return live.replaceWith(failure(error, () => this.#follow(job, card, isOwn)));
        await pause(SLOWEST_POLL_SECONDS);
      }
    }
    if (live.contains(document.activeElement)) card.focus();
    live.remove();
    card.append(fill(el("div.stack"), job.error && el("p.failure", job.error.detail), this.results(job)));
    if (!wasRunning) return;
    announce(`${card.ariaLabel}: ${STATUS[job.status]}. ${job.error?.detail ?? this.tally(job)}`);
    this.onEnd(job, isOwn);
  }
}
