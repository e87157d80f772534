// The banner that says when the server is starting, busy or out of reach.
import { byId, counted, el, fill } from "./dom.js";

const CHECK_SECONDS = 2;
const OFFLINE = "The server cannot be reached. Check your connection, and that medspan is running. Trying again…";
let isWatching = false;
let isLost = false;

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

export async function showBusy(seconds) {
  show(`The server is busy. Trying again in ${counted(seconds, "second")}…`);
  await pause(seconds);
  show("");
}
