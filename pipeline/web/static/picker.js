// The picker. The server answers each step with a whole new state, so undoing is going back to one.
import { askToMend } from "./broken.js";
import { $, call, colourOf, make, queue, say, selectFault } from "./common.js";
import { Frame } from "./frame.js";
import { loadImages, loadSheets } from "./resources.js";
import { askToSave } from "./saving.js";
import { drawDoubts, drawTable } from "./table.js";

const HINTS = {
  add: "Click a value to add a column, or a lit one to change it. Hold Shift to take more text.",
  detail: "This is one row's own page. Click a value to add it to every row.",
  next: "Click the link to the next page.",
  follow: "Click the link from a row to its own page.",
};
const LINES_ABOVE = 5; // a changed line of the spec, that stay in view
const KEPT = `winnow ${location.pathname}`; // so that a reload, or going back to it, loses nothing

const inTurn = queue();
const inOrder = queue(); // of further pages, so that the one that was clicked comes first
const frame = new Frame($("#stage"), pick, (words) => ($("#pointed").textContent = words));
const asked = new Set(); // further pages

let shown = null; // the server's last answer
let pages = {}; // every page that was fetched, which undoing leaves alone
let version = "";
let past = [];
let future = [];
let mode = "add"; // what a click on the page does: add, correct, next or follow
let chosen = null; // the column that is open for changes
let chosenAt = null; // the node whose click chose it, if one did
let viewing = null; // the page in the frame: its `url`, `sheets` and `images`
let isTyped = false; // the spec's box has a text that was not accepted yet
let wantsDetail = false; // to be shown a detail page as soon as there is one

const isOn = (button) => $(button).ariaPressed === "true";
const tab = () => shown?.tabs.find(({ url }) => url === viewing?.url);
const columnNamed = (wanted) => shown.columns.find(({ name }) => name === wanted);
const withPages = (state) => ({ ...state, pages });

async function open(request) {
  const opened = await call("open", request);
  if (opened.fault) return askToMend(request.name, opened).then(() => open(request));
  if (request.contact) document.querySelectorAll(".contact").forEach((box) => box.remove());
  await begin(opened, request.name ? "step" : "propose");
  if (!request.name) return;
  const named = columnNamed(request.column);
  await (named && !(named.detail && shown.lost_detail_link) ? choose(named.name) : askForBroken());
}

async function begin(opened, firstCall) {
  ({ version } = opened);
  ({ pages } = opened.state);
  [past, future, shown, chosen, mode] = [[], [], null, null, "add"];
  asked.clear();
  $("#draft").inert = true;
  await view(opened.state, opened.state.first);
  await draw(await call(firstCall, { state: opened.state }));
  $("#draft").inert = false;
  revealFirst();
}

/** A refused step changes nothing. `edit` gives the state to take it from. */
function take(step, edit = (state) => state, remember = remembered) {
  return inTurn(async () => {
    const before = shown.state;
    const state = edit(before);
    if (!state) return false;
    $("#picker").ariaBusy = true;
    try {
      const answer = await call("step", { state: withPages(state), step });
      remember(before, answer.state);
      if (step.action === "rename" && chosen === step.column) chosen = step.value.trim();
      if (step.action) {
        isTyped = false;
        say($("#problem"), null);
      }
      await draw(answer);
      return true;
    } catch (error) {
      say($("#problem"), error.message);
      if (error.cause?.outside && !step.column) {
        const onclick = () => take({ ...step, action: "one_row" }).then(() => $("#stage").focus());
        $("#problem").append(" If the page is about one thing: ", make("button", { onclick }, "Make it one row"));
      }
      return false;
    } finally {
      $("#picker").ariaBusy = false;
    }
  });
}

function remembered(before, after) {
  if (before.text === after.text && JSON.stringify(before.follow) === JSON.stringify(after.follow)) return;
  past.push(before);
  future = [];
}

function travel(backwards) {
  const stacks = () => (backwards ? [past, future] : [future, past]);
  take({ action: "show" }, () => stacks()[0].at(-1), (before) => {
    stacks()[0].pop();
    stacks()[1].push(before);
  });
}

/**
 * The column is named when the step's turn comes, as it may have been renamed by then.
 * Whoever changes it by hand did not choose it to correct it, so their next click adds a column.
 */
async function change({ name: action, value }) {
  const step = { action, value };
  mode = "add";
  await take(step, (state) => (step.column = chosen ?? $("#column").dataset.name) && state);
  if (action === "remove") $("#table").focus();
}

async function pick(node) {
  if (!shown) return;
  const click = { page: viewing.url, node };
  if (mode === "next" || mode === "follow") {
    const action = mode;
    wantsDetail = action === "follow";
    mode = "add";
    if (!(await take({ action, click }))) wantsDetail = false;
    return redraw();
  }
  const owners = Object.entries(tab()?.values ?? {}).filter(([, places]) => places.some(([lit]) => frame.isSame(lit, node)));
  // A link's text may be a column of its own, beside the link's address.
  const isText = !frame.isData && Boolean(frame.elements[node].textContent.trim());
  const owner = owners.find(([name]) => !isText || columnNamed(name).type !== "url");
  const absent = owners.some(([name]) => name === chosen);
  if (node === chosenAt && mode === "correct") return choose(null);
  // One who chose a column on the page is looking around, and may go on to another.
  if (owner && (mode === "add" || (chosenAt !== null && !absent))) return choose(owner[0], node);
  if (mode === "correct") return correct({ ...click, absent });
  const before = shown.columns.map(({ name }) => name);
  chosen = null;
  await take({ action: "pick", click });
  revealColumn(shown.columns.find(({ name }) => !before.includes(name))?.name);
}

/** A column that is still in doubt stays chosen, unless a saved spec has worse to mend. */
async function correct(click) {
  if (!(await take({ action: "pick", column: chosen, click })) || !chosen) return;
  if (shown.state.name && (await askForBroken())) return;
  if (doubtedRow(chosen) < 0) await choose(null);
}

/** The first column that finds nothing or, after those, the detail link. Says whether there is one. */
async function askForBroken() {
  const column = shown.columns.find(({ broken }) => broken);
  if (column) await choose(column.name);
  else if (shown.lost_detail_link) await askForLink("follow");
  return Boolean(column) || shown.lost_detail_link;
}

async function askForLink(name) {
  [mode, chosen] = [name, null];
  if (viewing.url !== shown.state.first) await view(shown.state, shown.state.first);
  redraw();
  $("#stage").focus();
}

function doubtedRow(name) {
  const place = shown.columns.indexOf(columnNamed(name));
  return shown.rows.findIndex((row) => row[place].error || row[place].doubt);
}

async function choose(name, node = null) {
  [chosen, chosenAt, mode] = [name, node, name ? "correct" : "add"];
  const column = columnNamed(name);
  const home = column && column.detail !== tab()?.detail && shown.tabs.find(({ detail }) => detail === column.detail);
  if (home) await view(shown.state, home.url);
  redraw();
  if (home) revealFirst();
  revealColumn(name);
}

function revealColumn(name) {
  const header = [...document.querySelectorAll("#table th button")].find((button) => button.value === name);
  const place = header?.parentElement.cellIndex;
  const read = columnNamed(name)?.detail && $(`#table td:nth-child(${place + 1}):not(.soft)`);
  (read || header)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Chooses a cell's column, and shows its value on the page or, if that is not lit, another of its row. */
async function revealCell(number, place) {
  const { name, detail } = shown.columns[place];
  await choose(name);
  $("#table tbody").rows[number]?.cells[place].scrollIntoView({ block: "nearest", inline: "nearest" });
  for (const at of number < 0 ? [] : [place, ...shown.columns.keys()]) {
    const { text } = shown.rows[number][at];
    const earlier = shown.rows.slice(0, number).filter((row) => row[at].text === text).length;
    const lit = shown.tabs.filter((one) => one.detail === detail).flatMap(({ url, values }) =>
      (values[shown.columns[at].name] ?? []).filter(([, said]) => text && said === text).map(([node]) => ({ url, node })));
    if (!lit[earlier]) continue;
    if (lit[earlier].url !== viewing.url) await view(shown.state, lit[earlier].url).then(redraw);
    return frame.reveal(lit[earlier].node);
  }
}

function revealFirst() {
  frame.reveal(tab()?.rows[0] ?? Object.values(tab()?.values ?? {}).flat()[0]?.[0], { point: false });
}

async function view(state, url) {
  const [found] = await Promise.all([call("view", { state: withPages(state), url }), frame.ready]);
  chosenAt &&= -1; // a number means nothing on another page
  const mine = (viewing = { url, ...found, source: pages[url].final_url ?? url });
  $("#start").hidden = true;
  $("#picker").hidden = false;
  document.body.classList.add("picking");
  $("#address").textContent = $("#address").title = url;
  frame.show(found.nodes);
  frame.useStyles(isOn("#styles"));
  $("#images").hidden = $("#styles").hidden = frame.isData;
  const progress = (done) => {
    tell(`Style sheet ${done + 1} of ${Object.keys(found.sheets).length}…`);
    if (done) frame.useStyles(isOn("#styles"));
  };
  loadSheets(frame, found.sheets, mine.source, () => viewing === mine, progress).then((errors) => {
    if (viewing !== mine) return;
    tell(errors.length ? "Some styles are missing" : "", errors.join("\n"));
    frame.useStyles(isOn("#styles"));
    if (!past.length) revealFirst();
    showImages();
  });
}

const tell = (textContent, title = "") => Object.assign($("#loading"), { textContent, title });

function showImages() {
  const mine = viewing;
  loadImages(frame, mine.images, mine.source, () => viewing === mine && isOn("#images"), (error) => tell("Some images are missing", error));
}

async function draw(answer) {
  shown = answer;
  sessionStorage.setItem(KEPT, JSON.stringify({ state: withPages(shown.state), version }));
  if (!columnNamed(chosen)) [chosen, mode] = [null, mode === "correct" ? "add" : mode];
  const needsDetail = wantsDetail || (columnNamed(chosen)?.detail && !tab()?.detail);
  const isAwaited = wantsDetail && shown.wanted.includes(shown.state.detail); // the one that was clicked
  const target = (needsDetail && !isAwaited && shown.tabs.find(({ detail }) => detail)) || tab() || shown.tabs[0];
  if (target.detail) wantsDetail = false;
  if (target.url !== viewing.url) await view(shown.state, target.url);
  if (!isTyped && document.activeElement !== $("#yaml")) drawSpec($("#yaml"), shown.state.text);
  redraw();
  for (const url of shown.wanted.filter((url) => !asked.has(url))) tryOn(url);
}

/** Scrolled to the line that changed or, at first, to the columns. */
function drawSpec(box, text) {
  if (box.value === text) return;
  const { value: old, scrollTop } = box;
  const line = text.split("\n").findLastIndex((one) => (old ? !old.includes(one) : one.startsWith("extract:")));
  box.value = text;
  box.scrollTop = line < 0 ? scrollTop : (old ? line - LINES_ABOVE : line) * parseFloat(getComputedStyle(box).lineHeight);
}

async function tryOn(url) {
  asked.add(url);
  const [into, state] = [pages, withPages(shown.state)];
  const failure = (error) => ({ url, level: 0, outcome: "failed", reason: error.message });
  into[url] = await inOrder(() => call("page", { state, url })).catch(failure);
  if (into === pages) take({}, undefined, () => {});
}

function redraw() {
  const here = tab();
  const place = shown.columns.findIndex(({ name }) => name === chosen);
  const columns = shown.columns.map(({ name, type }, at) => ({
    numbers: (here.values[name] ?? []).map(([number]) => number),
    colour: colourOf(at),
    faint: place >= 0 && at !== place,
    rank: at === place ? 2 : Number(type !== "url"), // a link's text shows above its address
  }));
  frame.light(here.rows, columns.sort((a, b) => a.rank - b.rank), here.links);
  drawTable($("#table"), shown, chosen, (name) => choose(name === chosen ? null : name), revealCell);
  drawDoubts($("#doubts"), shown, (name) => revealCell(doubtedRow(name), shown.columns.indexOf(columnNamed(name))));
  drawColumn(shown.columns[place]);
  drawBars();
}

function drawBars() {
  const lists = shown.tabs.filter(({ detail }) => !detail).length;
  const rows = `${shown.total?.toLocaleString("en") ?? `The first ${shown.rows.length}`} ${shown.total === 1 ? "row" : "rows"}`;
  const part = shown.total > shown.rows.length ? `, ${shown.rows.length} shown` : lists > 1 ? " on 2 pages" : "";
  $("#count").textContent = shown.columns.length ? rows + part : "No columns yet";
  const button = ({ url, label }) =>
    make("button", { ariaPressed: url === viewing.url, onclick: () => view(shown.state, url).then(redraw).then(revealFirst) }, label);
  const hadFocus = $("#tabs").contains(document.activeElement);
  $("#tabs").replaceChildren(...shown.tabs.map(button), shown.wanted.length ? make("small", {}, "Fetching…") : "");
  if (hadFocus) $("#tabs [aria-pressed=true]")?.focus();
  $("#undo").disabled = !past.length;
  $("#redo").disabled = !future.length;
  $("#clear").disabled = $("#save").disabled = $("#follow").disabled = !shown.columns.length;
  $("#next").textContent = shown.paged ? "✓ Follows the next page" : "Pick the next-page link";
  $("#follow").textContent = shown.followed && !shown.lost_detail_link ? "✓ Opens each row's page" : "Pick the detail link";
  $("#no-next").hidden = !shown.paged;
  $("#no-follow").hidden = !shown.followed;
  for (const name of ["next", "follow"]) $(`#${name}`).ariaPressed = mode === name;
  $("#shell").hidden = !shown.needs_scripts || Boolean(shown.state.name);
  $("#cancel").hidden = mode === "add";
  const correcting = columnNamed(chosen)?.broken
    ? `“${chosen}” finds nothing. Click its value on the page.`
    : `To correct “${chosen}”, click its right value, or a lit one that should be empty.`;
  $("#hint").textContent = HINTS[mode === "add" && tab().detail ? "detail" : mode] ?? correcting;
}

function drawColumn(column) {
  const form = $("#column");
  form.hidden = !column;
  if (!column) return;
  form.dataset.name = column.name;
  form.elements.selector.placeholder = column.selector === null ? "Automatic. Clear the table to make your own." : "";
  const values = { rename: column.name, retype: column.type, selector: column.selector ?? "" };
  for (const control of form.elements) {
    control.disabled = column.selector === null && control.id !== "done";
    if (control.name in values && control !== document.activeElement) control.value = values[control.name];
  }
}

function reporting(work) {
  return work.catch((error) => say($("#start").hidden ? $("#problem") : $("#start [role=alert]"), error.message));
}

function busy(button, words, work) {
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: words });
  reporting(work).finally(() => Object.assign(button, { disabled: false, textContent: label }));
}

$("#start").onsubmit = (event) => {
  event.preventDefault();
  say($("#start [role=alert]"), null);
  busy($("#start button"), "Fetching…", open(Object.fromEntries(new FormData(event.target))));
};
$("#render").onclick = () => busy($("#render"), "Rendering…", open({ url: shown.state.first, render: true }));
$("#undo").onclick = () => travel(true);
$("#redo").onclick = () => travel(false);
$("#clear").onclick = () => take({ action: "clear" });
$("#done").onclick = () => choose(null).then(() => $("#table").focus());
$("#cancel").onclick = () => choose(null).then(() => $("#stage").focus());
$("#save").onclick = () => inTurn(() => {
  if (isTyped) return selectFault($("#yaml"), $("#problem").textContent);
  askToSave(shown, version, () => sessionStorage.removeItem(KEPT));
});
$("#yaml").onchange = ({ target: { value: text } }) => {
  isTyped = true;
  take({ action: "show" }, (state) => ({ ...state, text }));
};
$("#column").onsubmit = (event) => event.preventDefault();
$("#column").onchange = ({ target }) => change(target);
$("#column").onclick = ({ target }) => void (target.matches("button[name]") && change(target));
for (const name of ["next", "follow"]) {
  $(`#no-${name}`).onclick = () => take({ action: name }).then(() => $(`#${name}`).focus());
  $(`#${name}`).onclick = () => (mode === name ? choose(null) : askForLink(name));
}
for (const [name, apply] of [["#styles", () => frame.useStyles(isOn("#styles"))], ["#images", showImages]]) {
  $(name).onclick = () => {
    $(name).ariaPressed = !isOn(name);
    apply();
  };
}
addEventListener("keydown", (event) => {
  if (!shown || $("dialog").open || event.target.matches("textarea")) return;
  if (event.key === "Escape") choose(null);
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !event.target.matches("input")) travel(!event.shiftKey);
});

const { name } = $("#start").dataset;
const kept = performance.getEntriesByType("navigation")[0].type !== "navigate" && sessionStorage.getItem(KEPT);
if (kept) reporting(begin(JSON.parse(kept), "step"));
else if (name) reporting(open({ name, column: new URLSearchParams(location.search).get("column") }));
