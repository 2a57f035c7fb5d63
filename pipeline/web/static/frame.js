// The site's page, built node by node in a frame that runs no script and loads nothing.
const LAYOUT_WIDTH = 1024; // narrower, and most sites turn to their layout for tablets
const SVG = "http://www.w3.org/2000/svg";
const NO_IMAGE = `data:image/svg+xml,<svg xmlns="${SVG}" width="32" height="32"><rect width="32" height="32" fill="%238883"/></svg>`;
const OWN_STYLE = `
  html, body { overflow: visible !important; visibility: visible !important; opacity: 1 !important; scroll-behavior: auto !important; }
  html { overflow: auto !important; }
  * { cursor: crosshair !important; pointer-events: auto !important; animation-duration: 0s !important; transition: none !important; }
  :where(svg) { max-width: 2em; max-height: 2em; }
  [winnow-covers] { display: none !important; }
  [winnow-row] { outline: 1px dashed #8889 !important; outline-offset: -1px !important; }
  [winnow-value] {
    outline: 2px solid var(--winnow) !important; outline-offset: -1px !important;
    box-shadow: inset 0 0 0 100vmax color-mix(in srgb, var(--winnow) 15%, transparent) !important;
  }
  [winnow-value=faint] { outline: 1px dotted var(--winnow) !important; box-shadow: none !important; }
  [winnow-hover] { outline: 3px solid #e6a700 !important; outline-offset: 0 !important; box-shadow: inset 0 0 0 100vmax #ffd84d55 !important; }
  #winnow-data { color-scheme: light dark; background: Canvas; font: 13px/1.7 ui-monospace, Menlo, Consolas, monospace; }
  #winnow-data p { font-style: italic; opacity: .65; }
  #winnow-data div div { padding-left: 1.2em; border-left: 1px solid #8883; }
  #winnow-data :is(b, i) { margin-right: .7em; font-weight: 400; opacity: .65; }
  #winnow-data span { padding: 1px 3px; overflow-wrap: anywhere; }
  #winnow-data table { margin-bottom: 1em; border-collapse: collapse; white-space: nowrap; }
  #winnow-data :is(th, td) { padding: 1px 8px; border: 1px solid #8884; text-align: left; }`;

export class Frame {
  elements = []; // by the number of their node
  #numbers = new Map();
  #marked = [];
  #cursor = null;

  /** `onPick` is given a node's number, and `onPoint` the words for what the keyboard is on. */
  constructor(stage, onPick, onPoint) {
    Object.assign(this, { stage, onPick, onPoint, iframe: stage.querySelector("iframe") });
    this.ready = new Promise((resolve) => {
      if (this.document?.URL.endsWith("/frame") && this.document.readyState === "complete") resolve();
      else this.iframe.addEventListener("load", resolve, { once: true });
    }).then(() => this.#listen());
    new ResizeObserver(() => this.#fit()).observe(stage);
    stage.addEventListener("keydown", (event) => this.#key(event));
  }

  get document() {
    return this.iframe.contentDocument;
  }

  get isData() {
    return this.elements[0]?.id === "winnow-data";
  }

  show(nodes) {
    const page = this.document;
    this.#numbers.clear();
    this.#cursor = null;
    this.elements = [];
    for (const [number, [parent, tag, attributes, text, tail]] of nodes.entries()) {
      const holder = this.elements[parent];
      const inSvg = tag === "svg" || holder?.namespaceURI === SVG;
      const element = !tag ? page.createComment("") : inSvg ? page.createElementNS(SVG, tag) : page.createElement(tag);
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name === "viewbox" ? "viewBox" : name, value);
      if (tag === "img") element.src = NO_IMAGE;
      if (["a", "button", "input", "select", "textarea", "summary"].includes(tag)) element.tabIndex = -1;
      if (text) element.append(text);
      holder?.append(element, tail);
      this.elements.push(element);
      this.#numbers.set(element, number);
    }
    page.documentElement.replaceWith(this.elements[0]);
    const own = new this.iframe.contentWindow.CSSStyleSheet();
    own.replaceSync(OWN_STYLE);
    page.adoptedStyleSheets = [own];
    this.iframe.contentWindow.scrollTo(0, 0);
    this.#fit();
  }

  useStyles(wanted) {
    for (const sheet of this.document.styleSheets) sheet.disabled = !wanted;
    for (const element of this.document.querySelectorAll("[winnow-covers]")) element.removeAttribute("winnow-covers");
    // What floats above the page, as a cookie notice does, has no script to close it.
    const small = (this.document.body?.textContent.length ?? 0) / 4;
    const floats = (element) => this.iframe.contentWindow.getComputedStyle(element).position === "fixed";
    const covers = [...this.document.querySelectorAll("body *")].filter((element) => floats(element) && element.textContent.length < small);
    for (const element of covers) element.setAttribute("winnow-covers", "");
  }

  /** Of the columns that share a node, the last one shows. */
  light(rows, columns, links) {
    for (const element of this.#marked.splice(0)) {
      element.removeAttribute("winnow-row");
      element.removeAttribute("winnow-value");
    }
    const mark = (numbers, name, value, colour) => {
      for (const element of numbers.map((number) => this.elements[number]).filter((found) => found?.style)) {
        element.setAttribute(name, value);
        if (colour) element.style.setProperty("--winnow", colour);
        this.#marked.push(element);
      }
    };
    mark(rows, "winnow-row", "");
    mark(links, "winnow-value", "", "#777");
    for (const { numbers, faint, colour } of columns) mark(numbers, "winnow-value", faint ? "faint" : "", colour);
  }

  /** Whether the second node is the first, or the same text in a further tag inside it. */
  isSame(outer, inner) {
    const [a, b] = [this.elements[outer], this.elements[inner]];
    return a === b || Boolean(a?.contains(b) && b.textContent.trim() && a.textContent.trim() === b.textContent.trim());
  }

  reveal(number, { point = true } = {}) {
    const element = this.elements[number];
    if (!element?.getBoundingClientRect) return;
    const { top, bottom } = element.getBoundingClientRect();
    const window = this.iframe.contentWindow;
    if (top < 0 || bottom > window.innerHeight * (point ? 1 : 0.7)) window.scrollBy(0, top - window.innerHeight / 6);
    if (point) this.#point(element);
  }

  #fit() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const scale = this.isData ? 1 : Math.min(1, width / LAYOUT_WIDTH) || 1;
    Object.assign(this.iframe.style, { width: `${width / scale}px`, height: `${height / scale}px`, transform: `scale(${scale})` });
  }

  #listen() {
    const on = (kind, handle) => this.document.addEventListener(kind, handle, true);
    on("mousemove", (event) => this.#point(this.#under(event)));
    on("mousedown", (event) => {
      if (event.target === this.document.documentElement) return; // its scroll bar
      event.preventDefault();
      this.stage.focus({ preventScroll: true, focusVisible: false });
    });
    on("auxclick", (event) => event.preventDefault());
    on("click", (event) => {
      event.preventDefault();
      this.#point(this.#under(event));
      if (this.#cursor && event.detail < 2) this.onPick(this.#numbers.get(this.#cursor));
    });
    this.stage.addEventListener("mouseleave", () => this.#point(null));
  }

  /** Not the empty link that many shops stretch over a whole card. */
  #under({ clientX, clientY, shiftKey }) {
    const stack = this.document.elementsFromPoint(clientX, clientY).filter((element) => !element.matches("html, body"));
    const found = stack.find(saysSomething) ?? stack.find((element) => element.textContent.trim()) ?? stack[0] ?? null;
    return found && shiftKey ? wider(found) : found;
  }

  #point(element) {
    this.#cursor?.removeAttribute("winnow-hover");
    this.#cursor = element;
    element?.setAttribute("winnow-hover", "");
  }

  #key(event) {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity }[event.key];
    if (event.key === "Enter" && this.#cursor) this.onPick(this.#numbers.get(event.shiftKey ? wider(this.#cursor) : this.#cursor));
    if (!step) return;
    event.preventDefault();
    const values = this.elements.filter((element) => saysSomething(element) && element.getClientRects().length);
    const from = this.#cursor ?? this.document.querySelector("[winnow-row]");
    const at = Math.max(0, values.findIndex((element) => this.#numbers.get(element) >= this.#numbers.get(from)));
    const to = values[Math.min(Math.max(this.#cursor || !Number.isFinite(step) ? at + step : at, 0), values.length - 1)];
    if (!to) return;
    this.reveal(this.#numbers.get(to));
    this.onPoint(to.textContent.trim() || to.alt || "an image");
  }
}

/** The nearest element around it that has more text: the whole of a price that is set in pieces. */
function wider(element) {
  const around = element.parentElement;
  if (!around || around.matches("html, body")) return element;
  return around.textContent.trim() === element.textContent.trim() ? wider(around) : around;
}

function saysSomething(element) {
  const isText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  return element.localName === "img" || (element.localName !== "style" && [...element.childNodes].some(isText));
}
