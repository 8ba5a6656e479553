// The scripts' messages, which the page carries in the reader's language (parts/script-texts.html).

/**
 * A message by the name of its attribute after `data-text-`, with its placeholders filled in.
 * @param {string} name @param {Record<string, string | number | undefined>} [values]
 */
export function text(name, values = {}) {
  const message = document.getElementById("texts")?.getAttribute(`data-text-${name}`) ?? name;
  return message.replace(/\{(\w+)\}/g, (placeholder, key) => String(values[key] ?? placeholder));
}

/** A message in parts, with `nodes` in place of its one placeholder. @param {string} name @param {(Node | string)[]} nodes */
export function textAround(name, nodes) {
  const [before = "", after = ""] = text(name).split(/\{\w+\}/);
  return [before, ...nodes, after];
}
