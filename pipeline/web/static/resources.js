// A page's style sheets and images. Winnow fetches them one at a time, at the site's pace.
import { call } from "./common.js";

const MAX_IMPORTS = 5; // of one style sheet
const IMPORT = /@import\s+(?:url\(\s*)?["']?([^"')\s;]+)[^;]*;/g;
const MAX_FAILURES = 3; // in a row, after which a host is left alone
// Characters of the private use area: icons, which are empty boxes without their font.
const ICON = /(["'])(?:\\[ef][0-9a-f]{3} ?|[\ue000-\uf8ff])+\1/gi;

const known = new Map();
const failures = new Map();

/** Gives its `address` and `content`, or an `error`. `source` is what named it. */
async function get(url, source, image) {
  const host = `${image} ${url.split("/")[2]}`;
  const errors = failures.get(host) ?? [];
  if (!known.has(url) && errors.length < MAX_FAILURES) {
    known.set(url, await call("resource", { url, source, image }).catch(({ message }) => ({ error: message })));
    failures.set(host, known.get(url).error ? [...errors, known.get(url)] : []);
  }
  return known.get(url) ?? errors.at(-1);
}

/** Gives the errors. It stops once `isWanted()` is false. */
export async function loadSheets(frame, sheets, source, isWanted, onProgress) {
  const errors = [];
  for (const [done, [url, number]] of Object.entries(sheets).entries()) {
    onProgress(done);
    let { address, content = "", error } = await get(url, source, false);
    for (const [rule, inner] of [...content.matchAll(IMPORT)].slice(0, MAX_IMPORTS)) {
      const imported = isWanted() && URL.canParse(inner, address) ? await get(new URL(inner, address).href, address, false) : {};
      content = content.replace(rule, () => imported.content ?? "");
    }
    if (!isWanted()) break;
    if (error) errors.push(error);
    frame.elements[number].textContent = content.replace(ICON, '""');
  }
  return errors;
}

/** Only those on the screen, so that scrolling decides what is asked for. */
export async function loadImages(frame, images, source, isWanted, onError) {
  const isSeen = ([number]) => {
    const { top, bottom, width } = frame.elements[number].getBoundingClientRect();
    return width > 1 && bottom > 0 && top < frame.iframe.contentWindow.innerHeight;
  };
  const waiting = new Set(images);
  while (waiting.size && isWanted()) {
    const next = [...waiting].find(isSeen);
    if (!next) {
      await new Promise((resolve) => frame.document.addEventListener("scroll", resolve, { once: true, capture: true }));
      continue;
    }
    waiting.delete(next);
    const [number, url] = next;
    const { content, error } = url.startsWith("data:") ? { content: url } : await get(url, source, true);
    if (!isWanted()) break;
    if (error) onError(error);
    else frame.elements[number].src = content;
  }
}
