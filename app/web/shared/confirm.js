import { byId } from "./dom.js";

/** Resolves to whether the user chose Delete. Enter and Escape both keep the thing. */
export function confirmDeletion(title, consequence) {
  const dialog = byId("confirm");
  byId("confirm-title").textContent = title;
  byId("confirm-text").textContent = consequence;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "delete")));
}
