export const $ = (selector) => document.querySelector(selector);

// Strong enough for an outline on any site, and for a header in light and dark.
const COLOURS = ["#2f7de1", "#e07b17", "#1f9d63", "#c24fb0", "#0fa3b8", "#d94848", "#7d63e0", "#9c9211"];

export const colourOf = (place) => COLOURS[place % COLOURS.length];

/** Children that are strings stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** As children, with what stands between backticks as code. */
export const prose = (message) => message.split(/`([^`]+)`/).map((part, place) => (place % 2 ? make("code", {}, part) : part));

export function say(element, message) {
  element.replaceChildren(...prose(message ?? ""));
  element.hidden = !message;
}

export async function call(name, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/picker/${name}.json`, options).catch(() => {
    throw new Error("winnow serve does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  if (response.status === 413) throw new Error("This spec is too long for the picker. Edit its file.");
  const said = await response.json().catch(() => ({}));
  throw new Error(said.error ?? `Winnow failed at that (HTTP ${response.status}). Its terminal says why.`, { cause: said });
}

/** Gives a function that runs jobs one after another. */
export function queue() {
  let last = Promise.resolve();
  return (job) => {
    const done = last.then(job);
    last = done.catch(() => {});
    return done;
  };
}

/** Puts the caret in a spec's box, with the line selected that a message names. */
export function selectFault(box, message) {
  box.focus();
  const number = Number(message.match(/^specs\/[^:]+:(\d+):/)?.[1]);
  const lines = box.value.split("\n");
  const line = lines[number - 1];
  if (line === undefined) return;
  const end = lines.slice(0, number).join("\n").length;
  box.setSelectionRange(end - line.trimStart().length, end);
  box.scrollTop = number * parseFloat(getComputedStyle(box).lineHeight) - box.clientHeight / 2;
}
