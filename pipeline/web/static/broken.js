// A spec that does not load, which is mended as text before it can be shown on a page.
import { $, call, say, selectFault } from "./common.js";

const form = $("#broken");
const box = form.elements.text;

/** Settles once the file has a text that loads. */
export function askToMend(name, { file, fault }) {
  const complain = (message) => {
    say($("#broken [role=alert]"), message);
    selectFault(box, message);
  };
  $("#start").hidden = true;
  form.hidden = false;
  box.value = file.text;
  complain(fault);
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        await call("rewrite", { name, text: box.value, version: file.version });
      } catch (error) {
        return complain(error.message);
      }
      form.hidden = true;
      $("#start").hidden = false;
      resolve();
    };
  });
}
