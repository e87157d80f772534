// Files and folders dropped on the page.

/** While `section` is shown, a drop anywhere counts. A browser would otherwise leave the page to open the file. */
export function acceptDrops(section, zone, onFiles) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = section.hidden ? "none" : "copy";
    zone.classList.toggle("is-over", !section.hidden);
  });
  addEventListener("dragleave", () => zone.classList.remove("is-over"));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.remove("is-over");
    if (section.hidden) return;
    const found = [...event.dataTransfer.items]
      .filter(({ kind }) => kind === "file")
      .map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
      });
    onFiles((await Promise.all(found)).flat());
  });
}

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  // A folder comes a hundred entries at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    found.push(...some.filter(({ name }) => !name.startsWith(".")).map(filesIn));
  }
  return (await Promise.all(found)).flat();
}
