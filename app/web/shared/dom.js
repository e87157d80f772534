// The only way the page makes elements. Strings become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `el("p.hint", { id: "x" }, "text", child)`. The properties are optional, and falsy children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

export const button = (label, onclick, style = "", properties = {}) =>
  el(`button${style}`, { type: "button", onclick, ...properties }, label);

/** Tells a screen reader of something that happened away from the focus. */
export const announce = (text) => fill(byId("announcer"), el("p", text));

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const numberOrNull = (field) => (field.value ? Number(field.value) : null);

export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

/** Shows the first few items, with a button for the rest. */
export function firstFew(items, few, render, label) {
  const list = el("div.stack", items.slice(0, few).map(render));
  const more = button(`Show ${label(items.length - few)}`, showRest, ".link");
  function showRest() {
    const rest = items.slice(few).map(render);
    more.replaceWith(...rest);
    rest[0].tabIndex = -1;
    rest[0].focus({ preventScroll: true });
  }
  if (items.length > few) list.append(more);
  return list;
}
