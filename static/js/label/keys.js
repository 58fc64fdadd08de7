// A key presses the button that names it in `data-key`, so keyboard and mouse cannot drift apart.

const buttonFor = (key) => document.querySelector(`button[data-key="${CSS.escape(key)}"]`);

/** The key's place stands in for its character on layouts without Latin letters or unshifted digits. */
function keyOf({ key, code, shiftKey }) {
  if (shiftKey || /^[a-z0-9/?]$/i.test(key)) return key.toLowerCase();
  return /^(?:Digit|Key)(.)$/.exec(code)?.[1].toLowerCase() ?? key;
}

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog")) return;
    const button = buttonFor(keyOf(event));
    if (button || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (button?.checkVisibility() && !event.repeat) button.click();
  });
}
