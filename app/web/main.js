// Shows the section that the URL's fragment names. The others are only hidden, so nothing typed in them is lost.
import { showAsk } from "./ask/view.js";
import { showLibrary } from "./library/view.js";
import { showPairs } from "./pairs/view.js";
import { refreshCollections } from "./shared/collections.js";
import { watchServer } from "./shared/connection.js";
import { byId } from "./shared/dom.js";
import { showTables } from "./tables/view.js";

const SECTIONS = { ask: showAsk, library: showLibrary, tables: showTables, pairs: showPairs };
let shown = null;

function route() {
  const [, named, query] = location.hash.match(/^#?(\w*)\??(.*)/);
  const name = Object.hasOwn(SECTIONS, named) ? named : "ask";
  for (const each of Object.keys(SECTIONS)) {
    byId(each).hidden = each !== name;
    byId(`${each}-link`).ariaCurrent = each === name ? "page" : null;
  }
  document.title = `${byId(`${name}-link`).textContent} · medspan`;
  if (shown && shown !== name) byId(`${name}-title`).focus({ preventScroll: true });
  if (shown !== name) refreshCollections();
  shown = name;
  SECTIONS[name](new URLSearchParams(query));
}

addEventListener("hashchange", () => {
  byId("viewer").close();
  route();
});
addEventListener("server-available", () => {
  refreshCollections();
  route();
});
watchServer();
route();
