// The first rows of an evidence table.
import { get, path } from "../shared/api.js";
import { citation } from "../shared/citation.js";
import { byId, counted, el } from "../shared/dom.js";
import { Panel } from "../shared/states.js";
import { opener, storedDocument } from "../shared/viewer.js";

const MOST = 200;
const panel = new Panel(byId("table"));

export async function showTable(job) {}
