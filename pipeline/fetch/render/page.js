// Runs before a page's own scripts, and gives the tab what it calls.
(() => {
  const LOOK_MS = 40;
  const AWAITED_TIMER_MS = 2000;
  const AWAITED_REPEATS = 3; // a timer that runs more often is a clock or a poll
  const UNSEEN = new Set(["script", "style", "noscript", "template"]);
  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame } = window;

  const timers = new Map(); // id to what it runs
  const repeats = new Map(); // how often that ran since the last click or scroll
  const awaited = (key) => (repeats.get(key) ?? 0) < AWAITED_REPEATS;
  let changed = false;

  const tracked =
    (set, once) =>
    (callback, delay = 0, ...rest) => {
      if (typeof callback !== "function" || delay > AWAITED_TIMER_MS) {
        return set(callback, delay, ...rest);
      }
      const key = `${delay} ${Function.prototype.toString.call(callback)}`;
      const id = set(() => {
        changed ||= awaited(key);
        repeats.set(key, once ? (repeats.get(key) ?? 0) + 1 : AWAITED_REPEATS);
        if (once) timers.delete(id);
        callback.apply(window, rest);
      }, delay);
      timers.set(id, key);
      return id;
    };
  window.setTimeout = tracked(setTimeout, true);
  window.setInterval = tracked(setInterval, false);
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  window.open = () => null; // as with a popup blocker
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  const watched = { subtree: true, childList: true, characterData: true };
  new MutationObserver(() => (changed = true)).observe(document, watched);

  const frame = () =>
    new Promise((done) => {
      requestAnimationFrame(() => setTimeout(done));
      setTimeout(done, 250); // a tab behind a popup gets no frames
    });

  function* elements(root = document) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }

  // Whether the page has done anything since the last look, or is about to.
  async function busy() {
    await new Promise((done) => setTimeout(done, LOOK_MS));
    await frame();
    const answer = changed || [...timers.values()].some(awaited) || document.readyState !== "complete";
    changed = false;
    return answer;
  }

  // The texts, links and pictures, by which to tell what a click or a scroll brought and took.
  function marks() {
    const found = [];
    for (const element of elements(document.body ?? document)) {
      if (UNSEEN.has(element.localName)) continue;
      if (element.matches("a[href], img[src]")) {
        found.push(`${element.localName} ${element.getAttribute("href") ?? element.src}`);
      }
      for (const node of element.childNodes) {
        if (node.nodeType === Node.TEXT_NODE && node.data.trim()) found.push(node.data.trim());
      }
    }
    return found.map((mark) => mark.slice(0, 200).toWellFormed()).join("\0");
  }

  // A screen at a time, since what loads more may lie above a tall footer.
  async function* scroll(everyScreen, fromTop) {
    const scrolls = (box) =>
      box.scrollHeight > box.clientHeight + 1 &&
      box.clientHeight > innerHeight / 4 &&
      /auto|scroll/.test(getComputedStyle(box).overflowY);
    const whole = document.scrollingElement ?? document.documentElement;
    for (const box of new Set([whole, ...[...elements()].filter(scrolls)])) {
      const screen = Math.min(box.clientHeight, innerHeight);
      const end = box.scrollHeight - screen;
      const stride = Math.max(screen * 0.8, everyScreen ? 0 : (end - box.scrollTop) / 100);
      for (let top = fromTop ? 0 : box.scrollTop - screen; top < end + stride; top += stride) {
        box.scrollTo({ top, behavior: "instant" });
        repeats.clear();
        await frame();
        yield;
      }
    }
    document.dispatchEvent(new Event("scroll", { bubbles: true })); // for a page too short to move
    repeats.clear();
  }

  let scrolling = null;
  const startScroll = (...options) => void (scrolling = scroll(...options));
  const scrollOn = async () => scrolling !== null && !(await scrolling.next()).done;

  // By script and not by mouse, so that a banner over the button needs no answer.
  function press(candidates, really) {
    const button = candidates.find(
      (element) =>
        element.checkVisibility({ visibilityProperty: true }) &&
        !element.closest(":disabled, [aria-disabled=true]"),
    );
    if (button && really) {
      repeats.clear();
      const options = { bubbles: true, cancelable: true, composed: true, view: window };
      button.dispatchEvent(new MouseEvent("click", options));
    }
    return Boolean(button);
  }

  // A copy with what web components show in the place of their children.
  function flatten(node, inert) {
    const copy = inert.importNode(node, node.localName === "template");
    if (node.localName === "noscript") {
      copy.innerHTML = node.textContent;
      return copy;
    }
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      copy.appendChild(flatten(child, inert));
    }
    return copy;
  }

  function snapshot(limit) {
    // A query is sent in its page's encoding, which the snapshot does not keep.
    if (document.characterSet !== "UTF-8") {
      for (const link of document.links) {
        if (/\?.*[^\0-\x7f]/.test(link.getAttribute("href"))) link.setAttribute("href", link.href);
      }
    }
    let root = document.documentElement;
    if (document.contentType !== "text/html" || [...elements()].some((e) => e.shadowRoot)) {
      root = flatten(root, document.implementation.createHTMLDocument());
    }
    const html = (document.doctype ? "<!DOCTYPE html>" : "") + (root?.outerHTML ?? "");
    return { html: html.slice(0, limit + 1).toWellFormed(), location: location.href };
  }

  const value = { busy, marks, startScroll, scrollOn, press, snapshot };
  Object.defineProperty(window, "__winnow", { value });
})();
