// Pages are built from text nodes only, so a user's text can never become markup.

export const byId = (id) => document.getElementById(id);

/** A new element. Strings among `children` become text nodes, and empty children are left out. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const drawn = new WeakMap();

/** Fills `node` with `render(data)` unless it already shows that data, so polling keeps focus and selection. */
export function draw(node, data, render) {
  const state = JSON.stringify(data);
  if (drawn.get(node) === state) return;
  drawn.set(node, state);
  node.replaceChildren(...render(data));
}

document.addEventListener("click", ({ target }) =>
  target.closest("[data-closes]")?.closest("dialog").close(),
);
