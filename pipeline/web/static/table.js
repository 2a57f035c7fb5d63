// The draft's table and its doubts.
import { colourOf, make, prose } from "./common.js";

const NUMERIC = ["money", "integer", "number", "quantity"];

/** `onCell` is given the numbers of a row and a column. */
export function drawTable(box, shown, chosen, onChoose, onCell) {
  if (!shown.columns.length) {
    box.replaceChildren(make("p", {}, "Click a value on the page, such as a name or a price."));
    return;
  }
  const focused = box.contains(document.activeElement) && document.activeElement.value;
  const head = shown.columns.map((column, place) => {
    const remark = column.broken ? "finds nothing" : column.type + (column.detail ? " · detail" : "");
    const button = make("button", { value: column.name, onclick: () => onChoose(column.name) }, column.name, make("small", {}, remark));
    button.ariaPressed = column.name === chosen;
    button.classList.toggle("chosen", column.name === chosen);
    button.classList.toggle("bad", column.broken);
    const cell = make("th", { scope: "col" }, button);
    cell.classList.toggle("n", NUMERIC.includes(column.type));
    cell.style.setProperty("--colour", colourOf(place));
    return cell;
  });
  const lines = shown.rows.map((row, number) =>
    make("tr", {}, ...row.map((cell, place) => drawCell(cell, shown.columns[place], place, chosen, () => onCell(number, place)))));
  box.replaceChildren(make("table", {}, make("thead", {}, make("tr", {}, ...head)), make("tbody", {}, ...lines)));
  if (focused) head.find((cell) => cell.firstChild.value === focused)?.firstChild.focus();
}

function drawCell({ text, error, doubt, pending }, column, place, chosen, onclick) {
  const title = error ?? doubt ?? (pending ? "The run will read this row's detail page." : text);
  const short = column.type === "url" && !error ? text.replace(/^https?:\/\/[^?]+(?=\/[^/])/, "…") : text;
  const cell = make("td", { title, onclick }, pending ? "…" : short);
  const classes = { bad: error, warn: doubt && !error, soft: pending, chosen: column.name === chosen, n: NUMERIC.includes(column.type), url: short !== text };
  cell.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  cell.style.setProperty("--colour", colourOf(place));
  return cell;
}

export function drawDoubts(list, shown, onShow) {
  const errors = shown.columns.flatMap((column, place) => {
    const failed = shown.rows.map((row) => row[place].error).filter(Boolean);
    return failed.length && !column.broken ? [[column.name, `${column.name} is invalid in ${failed.length} of these rows: ${failed[0]}`, "bad"]] : [];
  });
  const item = ([column, message, tone = "warn"]) =>
    make("li", { className: `notice ${tone}` }, make("span", { title: message }, ...prose(message)),
      column ? make("button", { ariaLabel: `Show ${column}`, onclick: () => onShow(column) }, "Show") : "");
  list.replaceChildren(...[...errors, ...shown.doubts].map(item));
}
