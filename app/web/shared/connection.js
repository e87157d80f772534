// The banner that says when the server is starting, busy or out of reach.
import { byId, el, fill } from "./dom.js";

const CHECK_SECONDS = 2;
const OFFLINE = "The server cannot be reached. Check your connection, and that medspan is running. Trying again…";
let isWatching = false;
let isLost = false;
let clearing = null;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

function show(text) {
  if (byId("banner").textContent !== text) fill(byId("banner"), text && el("p.notice", text));
}

/** Keeps the banner up until the server is ready. */
export async function watchServer() {
  if (isWatching) return;
  isWatching = true;
  for (;;) {
    const response = await fetch("ready").catch(() => null);
    if (response?.ok) break;
    const problem = await response?.json().catch(() => null);
    isLost ||= !problem;
    show(problem?.detail ?? OFFLINE);
    await pause(CHECK_SECONDS);
  }
  show("");
  if (isLost) dispatchEvent(new Event("server-available"));
  isWatching = isLost = false;
}

export async function waitSaying(text, seconds) {
  clearTimeout(clearing);
  show(text);
  await pause(seconds);
  // The next try may have to wait too, and a banner that came and went would shake the page.
  clearTimeout(clearing);
  clearing = setTimeout(() => isWatching || show(""), CHECK_SECONDS * 1000);
}
