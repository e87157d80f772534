// Calls to the server. URLs are relative, so the page also works under a proxy's path.
import { notify, pause, watchServer } from "./connection.js";
import { authorization, keyAfterRefusal } from "./key.js";

const RETRIES = 3;
const STILL_LOADING = /^not_ready$|_loading$/;

class Problem extends Error {
  constructor(code, detail, status = 0) {
    super(detail);
    Object.assign(this, { code, status });
  }
}

/** A template tag that escapes each value as one step of a path. */
export function path(pieces, ...values) {
  // A browser resolves dots even when escaped: deleting the document ".." would delete its collection.
  if (values.some((value) => /^\.{0,2}$/.test(value))) {
    throw new Problem("unreachable_name", "A browser cannot address a name that is empty or only dots. Use the API.");
  }
  return String.raw(pieces, ...values.map(encodeURIComponent));
}

/** Resolves to a successful response. It asks for the key when one is needed, and waits for a busy server or a model. */
export async function request(url, options = {}) {
  const say = (text) => notify(say, text);
  try {
    for (let retries = 0; ;) {
      const sentAt = performance.now();
      const response = await sendOnce(url, options);
      if (response.ok) return response;
      if (response.status === 401 && (await keyAfterRefusal(sentAt))) continue;
      const problem = await problemIn(response);
      if (STILL_LOADING.test(problem.code)) say(`${problem.message} The page will wait for it.`);
      else if (response.status === 429 && retries++ < RETRIES) say("The server is busy. Trying again…");
      else throw problem;
      await pause(Number(response.headers.get("Retry-After")) || 1);
    }
  } finally {
    say(null);
  }
}

async function sendOnce(url, { method = "GET", json, body, signal, send = fetch }) {
  const key = authorization();
  const headers = { ...(key && { Authorization: key }), ...(json && { "Content-Type": "application/json" }) };
  try {
    return await send(url, { method, headers, signal, body: json ? JSON.stringify(json) : body });
  } catch {
    signal?.throwIfAborted();
    watchServer();
    throw new Problem("offline", "The server did not answer. Check your connection, and that medspan is running.");
  }
}

async function problemIn(response) {
  const { status } = response;
  if (status === 401) return new Problem("key_required", "This server needs an API key.", status);
  // A proxy's own error page is not a problem document.
  const { code, detail } = await response.json().catch(() => ({}));
  return new Problem(code, detail ?? `The server answered with status ${status}. Try again in a moment.`, status);
}

export const get = async (url, signal) => (await request(url, { signal })).json();
export const post = async (url, json, signal) => (await request(url, { method: "POST", json, signal })).json();
export const remove = (url) => request(url, { method: "DELETE" });
