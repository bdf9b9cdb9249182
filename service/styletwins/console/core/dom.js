// The only way that pages are built. Strings become text nodes, so data is never parsed as HTML.

/**
 * Make an element from "tag.class.class", optional properties, and children.
 * A property is a listener ("onclick"), a CSS variable ("--hue") or an attribute.
 */
export const h = (selector, ...rest) => build("http://www.w3.org/1999/xhtml", selector, rest);
export const svg = (selector, ...rest) => build("http://www.w3.org/2000/svg", selector, rest);

function build(namespace, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** Fill an element. If it held the focus, whatever takes that place in the tab order gets it. */
export function refill(element, ...children) {
  const stops = () => [...element.querySelectorAll("a, button:not([tabindex='-1']), input")];
  const place = stops().indexOf(document.activeElement);
  fill(element, children);
  if (place >= 0) (stops()[place] ?? stops().at(-1))?.focus({ preventScroll: true });
}

/** A form that is handled here rather than sent. */
export function form(selector, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return h(selector, { onsubmit }, children);
}

export const note = (...children) => h("p.note", children);

export const pageHead = (title, lead, ...tools) =>
  h("header.page-head", h("div", h("h1", title), note(lead)), tools);
