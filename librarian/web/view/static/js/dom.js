// Builds elements. A string can only ever become a text node, so no memory is read as markup.

// Controls (tab and newline aside), line separators, zero-width spaces, bidirectional overrides and tags.
export const INVISIBLE =
  /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2064\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** The text with what could hide or reorder words spelt out, as the terminal screen spells it. */
export function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0);
    const [mark, digits] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${mark}${code.toString(16).padStart(digits, "0")}`;
  });
}

/** Replace an element's children. Arrays are flattened, and null, false and "" are left out. */
export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...kept.map((child) => (child instanceof Node ? child : visible(String(child)))));
  return element;
}

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids a style attribute, but not setting properties.
    else if (name === "vars") Object.entries(value).forEach(([key, to]) => element.style.setProperty(`--${key}`, to));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, visible(String(value)));
  }
  return fill(element, children);
}

/** `h("p.quiet", {title}, "text", child)`. The attributes are optional. */
export const h = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

export const svg = (selector, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);

/** The commands that scroll an element by most of its height. */
export function scrolling(element) {
  const scroll = (way) => element.scrollBy({ top: way * 0.8 * element.clientHeight });
  return { readOn: () => scroll(1), readBack: () => scroll(-1) };
}

export const byId = (id) => document.getElementById(id);
