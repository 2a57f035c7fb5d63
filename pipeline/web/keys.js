// A key presses the button or link that names it in `aria-keyshortcuts`, once for each page.
let pressed = false;

addEventListener("pageshow", () => { pressed = false; });

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (pressed || modified || event.repeat || event.target.matches("input")) return;
  for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
    if (control.getAttribute("aria-keyshortcuts") === event.key.toUpperCase()) {
      pressed = true;
      control.click();
    }
  }
});
