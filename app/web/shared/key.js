// The API key. It lives in this tab's session storage and travels only in a header.
import { byId } from "./dom.js";

const STORED = "medspan.key";
const REASONS = {
  needed: "Whoever runs this server can give you one.",
  wrong: "That key was not accepted. Check it and try again.",
  "read-only": "Your key can ask and read, but not change anything. Enter a full key to go on.",
};
const dialog = byId("key");
const form = dialog.querySelector("form");
let asking = null;
let lastAnswer = { at: -Infinity };

export function authorization() {
  const key = sessionStorage.getItem(STORED);
  return key && `Bearer ${key}`;
}

/** Resolves to whether a key was entered. Calls that are refused together share one dialog. */
export function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    byId("key-text").textContent = REASONS[reason];
    dialog.returnValue = "";
    dialog.onclose = () => {
      const isEntered = dialog.returnValue === "use";
      if (isEntered) sessionStorage.setItem(STORED, form.key.value.trim());
      form.reset();
      byId("forget-key").hidden = !authorization();
      asking = null;
      lastAnswer = { at: performance.now(), isEntered };
      resolve(isEntered);
      if (isEntered) dispatchEvent(new Event("server-available"));
    };
    dialog.showModal();
  });
  return asking;
}

/** Whether there is a new key to try. A refusal that was already on its way when the user answered asks nothing. */
export function keyAfterRefusal(sentAt) {
  return sentAt < lastAnswer.at ? lastAnswer.isEntered : askForKey(authorization() ? "wrong" : "needed");
}

byId("key-cancel").onclick = () => dialog.close();
byId("forget-key").hidden = !authorization();
byId("forget-key").onclick = () => {
  sessionStorage.removeItem(STORED);
  location.reload();
};
