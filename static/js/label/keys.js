// A key presses the button that names it in `data-key`, so keyboard and mouse cannot drift apart.

const PLACES = { BracketLeft: "[", BracketRight: "]" };

/** The key's place stands in for its character on layouts without Latin letters or unshifted digits. */
function keyOf({ key, code, shiftKey }) {
  if (shiftKey && key.startsWith("Arrow")) return `shift+${key.toLowerCase()}`;
  if (shiftKey || /^[a-z0-9/?[\]]$/i.test(key)) return key.toLowerCase();
  return (PLACES[code] ?? /^(?:Digit|Key)(.)$/.exec(code)?.[1] ?? key).toLowerCase();
}

/** An open dialog has the keyboard to itself. */
function buttonFor(key) {
  const scope = document.querySelector("dialog[open]") ?? document;
  return [...scope.querySelectorAll(`button[data-key="${CSS.escape(key)}"]`)].find((button) =>
    button.checkVisibility(),
  );
}

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target.closest("input, textarea")?.checkVisibility()) return;
    if (event.key === "Enter" && !event.repeat && event.target.closest("button, a")) return;
    const button = buttonFor(keyOf(event));
    if (button || (event.repeat && event.key === "Enter")) event.preventDefault();
    if (!event.repeat || (button && "move" in button.dataset)) button?.click();
  });
}
