import { request } from "./api.js";

/** The first records of a JSON Lines download, without fetching the rest. */
export async function firstLines(url, most, signal) {
  const reader = (await request(url, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  const records = [];
  for (let rest = ""; records.length < most;) {
    const { value, done } = await reader.read();
    if (done) return records;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines) records.push(JSON.parse(line));
  }
  reader.cancel();
  return records.slice(0, most);
}
