// A page's style sheets and images. Winnow fetches them one at a time, at the site's pace.
import { call } from "./common.js";

const MAX_IMPORTS = 5; // of one style sheet
const IMPORT = /@import\s+(?:url\(\s*)?["']?([^"')\s;]+)[^;]*;/g;
const MAX_FAILURES = 3; // in a row, after which a host is left alone

const known = new Map();
const failures = new Map();

async function get(url, source, image) {
  const host = url.split("/")[2];
  if (!known.has(url) && (failures.get(host) ?? 0) < MAX_FAILURES) {
    known.set(url, await call("resource", { url, source, image }).catch(() => null));
    failures.set(host, known.get(url) === null ? (failures.get(host) ?? 0) + 1 : 0);
  }
  return known.get(url) ?? null;
}

/** Gives how many could not be had. It stops once `isWanted()` is false. */
export async function loadSheets(frame, sheets, source, isWanted, onProgress) {
  let failed = 0;
  for (const [done, [number, url]] of sheets.entries()) {
    onProgress(done);
    let text = await get(url, source, false);
    for (const [rule, inner] of [...(text ?? "").matchAll(IMPORT)].slice(0, MAX_IMPORTS)) {
      const imported = isWanted() && URL.canParse(inner, url) ? await get(new URL(inner, url).href, source, false) : "";
      text = text.replace(rule, () => imported ?? "");
    }
    if (!isWanted()) break;
    failed += text === null;
    frame.elements[number].textContent = text ?? "";
  }
  return failed;
}

/** Only those on the screen, so that scrolling decides what is asked for. */
export async function loadImages(frame, images, source, isWanted) {
  const isSeen = ([number]) => {
    const { top, bottom, width } = frame.elements[number].getBoundingClientRect();
    return width > 1 && bottom > 0 && top < frame.iframe.contentWindow.innerHeight;
  };
  const waiting = new Set(images);
  while (waiting.size && isWanted()) {
    const next = [...waiting].find(isSeen);
    if (!next) {
      await new Promise((resolve) => frame.document.addEventListener("scroll", resolve, { once: true }));
      continue;
    }
    waiting.delete(next);
    const image = next[1].startsWith("data:") ? next[1] : await get(next[1], source, true);
    if (image && isWanted()) frame.elements[next[0]].src = image;
  }
}
