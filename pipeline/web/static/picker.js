// The picker. The server answers each step with a whole new state, so undoing is going back to one.
import { $, call, make, queue, say } from "./common.js";
import { Frame } from "./frame.js";
import { loadImages, loadSheets } from "./resources.js";
import { askToSave } from "./saving.js";
import { drawDoubts, drawTable } from "./table.js";

const HINTS = {
  add: "Click a value to add a column, or a lit one to change its column. Arrow keys and Enter work too.",
  next: "Click the link to the next page. Esc cancels.",
  follow: "Click the link from a row to its own page. Esc cancels.",
};
const KEPT = `winnow ${location.pathname}`; // so that a reload loses nothing

const inTurn = queue();
const frame = new Frame($("#stage"), pick, (words) => ($("#hint").textContent = words));
const asked = new Set(); // further pages

let shown = null; // the server's last answer
let pages = {}; // every page that was fetched, which undoing leaves alone
let version = "";
let past = [];
let future = [];
let mode = "add";
let chosen = null; // the column that a click corrects
let viewing = null; // the page in the frame: its `url`, `sheets` and `images`
let wantsDetail = false; // to be shown a detail page as soon as there is one

const isOn = (button) => $(button).ariaPressed === "true";
const tab = () => shown?.tabs.find(({ url }) => url === viewing?.url);
const withPages = (state) => ({ ...state, pages });

async function open(request) {
  const opened = await call("open", request);
  if (request.contact) document.querySelectorAll(".contact").forEach((box) => box.remove());
  await begin(opened, request.name ? "step" : "propose");
  const marked = new URLSearchParams(location.search).get("column");
  const broken = shown.columns.find(({ name }) => name === marked) ?? shown.columns.find((column) => column.broken);
  if (request.name && broken) choose(broken.name);
}

async function begin(opened, firstCall) {
  ({ version } = opened);
  ({ pages } = opened.state);
  [past, future, shown, chosen] = [[], [], null, null];
  asked.clear();
  await view(opened.state, opened.state.first);
  await draw(await call(firstCall, { state: opened.state }));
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
      if (step.action) say($("#problem"), null);
      await draw(answer);
      return true;
    } catch (error) {
      say($("#problem"), error.message);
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

/** The column is named when the step's turn comes, as it may have been renamed by then. */
function change({ name: action, value }) {
  const step = { action, value };
  take(step, (state) => (step.column = chosen ?? $("#column").dataset.name) && state);
}

async function pick(node) {
  if (!shown) return;
  const click = { page: viewing.url, node };
  if (mode !== "add") {
    const action = mode;
    wantsDetail = action === "follow";
    mode = "add";
    if (!(await take({ action, click }))) wantsDetail = false;
    return redraw();
  }
  const owners = Object.entries(tab()?.values ?? {}).filter(([, places]) => places.some(([lit]) => frame.isSame(lit, node)));
  // A link's text may be a column of its own, beside the link's address.
  const isText = !frame.isData && Boolean(frame.elements[node].textContent.trim());
  const owner = owners.find(([name]) => !isText || shown.columns.find((column) => column.name === name).type !== "url");
  const absent = owners.some(([name]) => name === chosen);
  const isBroken = shown.columns.some(({ name, broken }) => name === chosen && broken);
  if (owner && !absent && !isBroken) return choose(owner[0]);
  if (chosen) return take({ action: "pick", column: chosen, click: { ...click, absent } });
  const before = shown.columns.map(({ name }) => name);
  await take({ action: "pick", click });
  revealColumn(shown.columns.find(({ name }) => !before.includes(name))?.name);
}

async function choose(name) {
  [chosen, mode] = [name, "add"];
  const column = shown.columns.find((one) => one.name === name);
  const home = column && column.detail !== tab()?.detail && shown.tabs.find(({ detail }) => detail === column.detail);
  if (home) await view(shown.state, home.url);
  redraw();
  revealColumn(name);
}

function revealColumn(name) {
  const header = [...document.querySelectorAll("#table th button")].find((button) => button.value === name);
  header?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function revealValue(name, text) {
  for (const { url, values } of [tab(), ...shown.tabs]) {
    const place = values[name]?.find(([, said]) => said === text);
    if (!place) continue;
    if (url !== viewing.url) await view(shown.state, url).then(redraw);
    return frame.reveal(place[0]);
  }
}

function revealFirst() {
  frame.reveal(tab()?.rows[0] ?? Object.values(tab()?.values ?? {})[0]?.[0]?.[0], { point: false });
}

async function view(state, url) {
  const [found] = await Promise.all([call("view", { state: withPages(state), url }), frame.ready]);
  const mine = (viewing = { url, ...found, source: pages[url].final_url ?? url });
  $("#start").hidden = true;
  $("#picker").hidden = false;
  document.body.classList.add("picking");
  $("#address").textContent = $("#address").title = url;
  frame.show(found.nodes);
  frame.useStyles(isOn("#styles"));
  $("#images").hidden = $("#styles").hidden = frame.isData;
  const progress = (done) => {
    $("#loading").textContent = `Style sheet ${done + 1} of ${found.sheets.length}…`;
    if (done && !isOn("#styles")) frame.useStyles(false);
  };
  loadSheets(frame, found.sheets, mine.source, () => viewing === mine, progress).then((failed) => {
    if (viewing !== mine) return;
    $("#loading").textContent = failed ? `${failed} of its style sheets could not be had` : "";
    frame.useStyles(isOn("#styles"));
    if (!past.length) revealFirst();
    showImages();
  });
}

function showImages() {
  const mine = viewing;
  loadImages(frame, mine.images, mine.source, () => viewing === mine && isOn("#images"));
}

async function draw(answer) {
  shown = answer;
  sessionStorage.setItem(KEPT, JSON.stringify({ state: withPages(shown.state), version }));
  if (!shown.columns.some(({ name }) => name === chosen)) chosen = null;
  const needsDetail = wantsDetail || (shown.columns.find(({ name }) => name === chosen)?.detail && !tab()?.detail);
  const target = (needsDetail && shown.tabs.find(({ detail }) => detail)) || tab() || shown.tabs[0];
  if (target.detail) wantsDetail = false;
  if (target.url !== viewing.url) await view(shown.state, target.url);
  if (document.activeElement !== $("#yaml") && $("#yaml").value !== shown.state.text) {
    $("#yaml").value = shown.state.text;
    $("#yaml").scrollTop = $("#yaml").scrollHeight;
  }
  redraw();
  for (const url of shown.wanted.filter((url) => !asked.has(url))) tryOn(url);
}

async function tryOn(url) {
  asked.add(url);
  const into = pages;
  const failure = (error) => ({ url, level: 0, outcome: "failed", reason: error.message });
  into[url] = await call("page", { state: withPages(shown.state), url }).catch(failure);
  if (into === pages) take({});
}

function redraw() {
  const here = tab();
  const place = shown.columns.findIndex(({ name }) => name === chosen);
  const columns = shown.columns.map(({ name }) => (here?.values[name] ?? []).map(([number]) => number));
  frame.light(here?.rows ?? [], columns, here?.links ?? [], place);
  drawTable($("#table"), shown, chosen, (name) => choose(name === chosen ? null : name), revealValue);
  drawDoubts($("#doubts"), shown, choose);
  drawColumn(shown.columns[place]);
  drawBars();
}

function drawBars() {
  const lists = shown.tabs.filter(({ detail }) => !detail).length;
  const rows = `${shown.total.toLocaleString("en")} ${shown.total === 1 ? "row" : "rows"}`;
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
  $("#follow").textContent = shown.followed ? "✓ Opens each row's page" : "Pick the detail link";
  $("#no-next").hidden = !shown.paged;
  for (const name of ["next", "follow"]) $(`#${name}`).ariaPressed = mode === name;
  $("#shell").hidden = !shown.needs_scripts || Boolean(shown.state.name);
  $("#hint").classList.toggle("asking", Boolean(chosen) || mode !== "add");
  $("#hint").textContent = chosen ? `Click the right ${chosen} in any row, or a lit one that should be empty. Esc ends this.` : HINTS[mode];
}

function drawColumn(column) {
  const form = $("#column");
  form.hidden = !column;
  if (!column) return;
  form.dataset.name = column.name;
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
$("#no-next").onclick = () => take({ action: "next" });
$("#done").onclick = () => choose(null);
$("#save").onclick = () => inTurn(() => askToSave(shown, version, () => sessionStorage.removeItem(KEPT)));
$("#yaml").onchange = ({ target: { value: text } }) => take({ action: "show" }, (state) => ({ ...state, text }));
$("#column").onsubmit = (event) => event.preventDefault();
$("#column").onchange = ({ target }) => change(target);
$("#column").onclick = ({ target }) => void (target.matches("button[name]") && change(target));
for (const name of ["next", "follow"]) {
  $(`#${name}`).onclick = async () => {
    [mode, chosen] = [mode === name ? "add" : name, null];
    if (viewing.url !== shown.state.first) await view(shown.state, shown.state.first);
    redraw();
    $("#stage").focus();
  };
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
const kept = performance.getEntriesByType("navigation")[0].type === "reload" && sessionStorage.getItem(KEPT);
if (kept) reporting(begin(JSON.parse(kept), "step"));
else if (name) reporting(open({ name }));
