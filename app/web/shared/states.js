// Loading, empty and failed states, and the rule that only the newest request may fill its place.
import { button, el, fill } from "./dom.js";
import { askForKey } from "./key.js";

const SPINNER_DELAY_MS = 200;

export const empty = (title, ...advice) => el("div.empty", el("h3", title), el("p", advice));

const loading = (text) => el("p.loading", { role: "status" }, text);

export function failure(error, retry) {
  const withAnotherKey = async () => (await askForKey("read-only")) && retry();
  const again = error.code === "key_required" ? "Enter the key" : "Try again";
  const remedy = error.code === "read_only_key" ? button("Use another key", withAnotherKey) : button(again, retry);
  // Sending the same mistake again would not help.
  const mayPass = ![404, 413, 422].includes(error.status);
  return el("div.failure", { role: "alert" }, el("p", error.message), mayPass && remedy);
}

/** A place on the page that is filled from the server. */
export class Panel {
  #newest = null;

  constructor(element) {
    this.element = element;
  }

  /** Resolves to whether `render(signal)` gave what is now shown. */
  async load(text, render) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#newest?.abort();
    const { signal } = (this.#newest = new AbortController());
    this.element.ariaBusy = "true";
    const spinner = setTimeout(() => signal.aborted || fill(this.element, loading(text)), SPINNER_DELAY_MS);
    let content;
    let isLoaded = true;
    try {
      content = await render(signal);
    } catch (error) {
      content = failure(error, () => this.load(text, render));
      isLoaded = false;
    }
    clearTimeout(spinner);
    if (signal.aborted) return false;
    this.show(content);
    if (hadFocus && document.activeElement === document.body) this.focus();
    return isLoaded;
  }

  show(...content) {
    this.#newest?.abort();
    this.element.ariaBusy = null;
    fill(this.element, content);
  }

  focus() {
    if (!this.element.hasAttribute("tabindex")) this.element.tabIndex = -1;
    this.element.focus({ preventScroll: true });
  }

  reveal() {
    this.focus();
    this.element.scrollIntoView();
  }
}

const failures = new WeakMap();

/** Runs what a button does, once at a time, and shows any failure under the button's row. */
export async function attempt(control, act) {
  if (control.ariaDisabled) return;
  // Unlike `disabled`, this keeps the focus.
  control.ariaDisabled = "true";
  failures.get(control)?.remove();
  try {
    await act();
  } catch (error) {
    failures.set(
      control,
      failure(error, () => attempt(control, act)),
    );
    control.closest(".row").after(failures.get(control));
  }
  control.ariaDisabled = null;
}

export function action(label, act, style, properties) {
  const control = button(label, () => attempt(control, act), style, properties);
  return control;
}
