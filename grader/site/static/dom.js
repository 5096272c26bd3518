// Builds elements. Text is always added as text, since most of it comes from a student's code.

export const byId = (id) => document.getElementById(id);

/** `element("a", { href }, "words", child)`. A child that is null, false or "" is left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** A sentence as nodes, with `what is in backticks` set as code. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? element("code", {}, part) : part));
}
