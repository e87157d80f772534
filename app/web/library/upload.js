// Sending files, with a bar until the server has them all.
import { request } from "../shared/api.js";
import { button, byId, counted, el } from "../shared/dom.js";
import { failure } from "../shared/states.js";

const uploads = byId("uploads");

export async function upload(url, files, onAccepted) {
  for (const old of uploads.querySelectorAll(".failure")) old.remove();
  if (!files.length) return uploads.append(el("p.failure", { role: "alert" }, "That folder holds no files."));
  const [body, stop, bar] = [new FormData(), new AbortController(), el("progress", { ariaLabel: "Upload" })];
  for (const file of files) body.append("file", file);
  const label = el("span", { role: "status" }, `Uploading ${counted(files.length, "file")}`);
  const card = el(
    "div.card",
    el(
      "div.row",
      label,
      bar,
      button("Stop", () => stop.abort()),
    ),
  );
  uploads.append(card);
  try {
    const send = withProgress((share) => (bar.value = share));
    onAccepted(await (await request(url, { method: "POST", body, signal: stop.signal, send })).json());
  } catch (error) {
    if (!stop.signal.aborted) card.after(failure(error, () => upload(url, files, onAccepted)));
  }
  card.remove();
}

/** Like `fetch`, which cannot report how much of a body has gone. */
function withProgress(onProgress) {
  return (url, { method, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const call = new XMLHttpRequest();
      call.open(method, url);
      for (const [name, value] of Object.entries(headers)) call.setRequestHeader(name, value);
      call.upload.onprogress = ({ loaded, total }) => total && onProgress(loaded / total);
      call.onerror = call.onabort = reject;
      call.onload = () => {
        const retry = { "Retry-After": call.getResponseHeader("Retry-After") ?? "" };
        resolve(new Response(call.responseText, { status: call.status, headers: retry }));
      };
      signal.onabort = () => call.abort();
      call.send(body);
    });
}

addEventListener("beforeunload", (event) => uploads.querySelector("progress") && event.preventDefault());
