// The banner that says when the server is starting, busy or out of reach.
import { byId, el, fill } from "./dom.js";

const CHECK_SECONDS = 2;
const OFFLINE = "The server cannot be reached. Check your connection, and that medspan is running. Trying again…";
const notices = new Map();
let isWatching = false;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Says `text` for `speaker`, or withdraws what it said. Only the latest speaker shows, so that two never flicker. */
export function notify(speaker, text) {
  if (text) notices.set(speaker, text);
  else notices.delete(speaker);
  const shown = [...notices.values()].at(-1) ?? "";
  if (byId("banner").textContent !== shown) fill(byId("banner"), shown && el("p.notice", shown));
}

/** Keeps the banner up until the server is ready. */
export async function watchServer() {
  if (isWatching) return;
  isWatching = true;
  let isLost = false;
  for (;;) {
    const response = await fetch("ready").catch(() => null);
    if (response?.ok) break;
    const problem = await response?.json().catch(() => null);
    isLost ||= !problem;
    notify(watchServer, problem?.detail ?? OFFLINE);
    await pause(CHECK_SECONDS);
  }
  notify(watchServer, null);
  isWatching = false;
  if (isLost) dispatchEvent(new Event("server-available"));
}
