// Building the page. Strings only ever become text, so no name or label can become markup.

export const $ = (selector, within = document) => within.querySelector(selector);

/**
 * h("a", { href, class: "button", onclick }, "text", child, [more]).
 * `style` is an object, since the content security policy refuses the attribute. Null and false are left out.
 */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** `tone` is "info", "good", "warn" or "bad". */
export const notice = (tone, ...children) =>
  h(
    "div",
    { class: `notice ${tone}` },
    children.flat().map((each) => (typeof each === "string" ? h("p", {}, each) : each)),
  );

export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

export const swatch = (colour) => h("span", { class: "swatch", style: colour ? { "--colour": colour } : null });

export const bar = (share, colour) =>
  h("span", { class: "bar", "aria-hidden": true, style: { "--share": share, ...(colour && { "--colour": colour }) } });

/** An error of the API, or any other, with its next step and its further faults. */
export function problemNotice(error) {
  const more = (error.errors ?? [])
    .slice(1, 10)
    .map((each) => h("li", {}, each.line ? `Line ${each.line}: ` : "", each.message));
  return notice(
    "bad",
    h("strong", {}, sentence(error.message)),
    error.hint || null,
    more.length ? h("ul", {}, more) : null,
  );
}

let toastTimer;

/** Say briefly, to screen readers too, that something was done. */
export function announce(text) {
  fill($("#announcer"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("#announcer")), 5000);
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const number = (value, digits = 2) => value.toLocaleString("en", { maximumFractionDigits: digits });
export const percent = (share, digits = 1) =>
  share.toLocaleString("en", { style: "percent", minimumFractionDigits: digits, maximumFractionDigits: digits });
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const time = (iso) =>
  h("time", { datetime: iso }, new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }));
