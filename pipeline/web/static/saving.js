// The dialog that names a spec, saves it and starts its run.
import { $, call, make, say } from "./common.js";

const form = $("dialog form");
const fields = form.elements;

/** `onSaved` is called just before the browser leaves for the run. */
export function askToSave(shown, version, onSaved) {
  const { state } = shown;
  const destination = () => shown.destination ?? `out/${fields.name.value}.csv`;
  fields.name.value ||= state.name ?? nameFor(state.first);
  fields.schedule.value = shown.schedule;
  fields.destination.value = destination();
  fields.permission.value ||= shown.permission;
  fields.name.oninput = () => (fields.destination.value = destination());
  fields.destination.oninput = () => (fields.name.oninput = null);
  const box = ({ name }) => make("input", { type: "checkbox", name: "key", value: name, checked: shown.key.includes(name) });
  $("#key").replaceChildren(...shown.columns.map((column) => make("label", {}, box(column), column.name)));
  say($("dialog [role=alert]"), null);
  form.onsubmit = async (event) => {
    if (event.submitter.formMethod === "dialog") return;
    event.preventDefault();
    const data = new FormData(form);
    const ticked = data.getAll("key");
    const key = [...new Set([...shown.key.filter((name) => ticked.includes(name)), ...ticked])]; // its order counts
    event.submitter.disabled = true;
    try {
      const { next } = await call("save", { state, form: { ...Object.fromEntries(data), key, version }, contact: data.get("contact") ?? "" });
      onSaved();
      location.assign(next);
    } catch (error) {
      say($("dialog [role=alert]"), error.message);
      event.submitter.disabled = false;
    }
  };
  $("dialog").showModal();
}

/** After the site and the last word of the page's path, as in `shop-mugs`. */
function nameFor(address) {
  const { hostname, pathname } = new URL(address);
  const site = hostname.replace(/^www\./, "").match(/^[a-z][a-z0-9-]*/)?.[0];
  const page = pathname.toLowerCase().replace(/\.\w+$/, "").match(/[a-z]{3,30}/g)?.at(-1);
  const stem = [site, page].filter(Boolean).join("-") || "table";
  const taken = $("#start").dataset.taken.split(" ");
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}
