// Whether a reader sees a piece of the page. When unsure, it is seen.

const TINY = 3;
const FAINT = 12; // of 255
const FAR = 5000;
const WHITE = [255, 255, 255];

const styleOf = (element, pseudo) => element.ownerDocument.defaultView.getComputedStyle(element, pseudo);
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
const isDrawing = (element) => element.namespaceURI === "http://www.w3.org/2000/svg";

function* lineage(element) {
  for (; element; element = parentOf(element)) yield element;
}

// A canvas turns any CSS colour into [red, green, blue, alpha from 0 to 1].
const palette = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const colours = new Map();
function rgba(colour) {
  if (!colours.has(colour)) {
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = "transparent";
    palette.fillStyle = colour;
    palette.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    colours.set(colour, [red, green, blue, alpha / 255]);
  }
  return colours.get(colour);
}

const over = (top, ground) => ground.map((level, index) => top[index] * top[3] + level * (1 - top[3]));
const alike = (one, other) => one.every((level, index) => Math.abs(level - other[index]) <= FAINT);
const holds = (box, [x, y]) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
const centreOf = (box) => [box.left + box.width / 2, box.top + box.height / 2];
const isPainted = (style) => style.backgroundImage !== "none" || rgba(style.backgroundColor)[3] > 0;

// One for all: the browser keeps every range up to date, so each new one slows the rest.
const range = document.createRange();

function boxOf(node) {
  if (node.nodeType === Node.ELEMENT_NODE) return node.getBoundingClientRect();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

// Holds what it has measured, so it serves for one state of the page.
class Sight {
  #surroundings = new Map();
  #layers = new Map();

  // `unstyled` says that a style sheet or script from the network is missing.
  constructor(unstyled) {
    this.unstyled = unstyled;
  }

  // A text node, or an element with words of its own, such as an input.
  reads(node) {
    const element = node.nodeType === Node.ELEMENT_NODE ? node : parentOf(node);
    if (element.closest("defs, symbol")) return this.#isUsed(element);
    const box = boxOf(node);
    if (!this.shows(element, box) || Math.min(box.height, box.width * 4) < TINY) return false;
    if (!isDrawing(element) && parseFloat(styleOf(element).fontSize) < TINY) return false;
    return !this.#blendsIn(element, box) && !this.#isCovered(element, box);
  }

  shows(element, box = boxOf(element)) {
    const boxed = lineage(element).find((outer) => styleOf(outer).display !== "contents");
    if (!boxed?.checkVisibility() || styleOf(element).visibility !== "visible" || !(box.width || box.height)) return false;
    const { opacity, collapsed, scrolled, frame } = this.#around(element);
    if (opacity < 0.05 || collapsed) return false;
    if (frame && (box.right < frame.left || box.left > frame.right || box.bottom < frame.top || box.top > frame.bottom)) return false;
    const { scrollX, scrollY } = element.ownerDocument.defaultView;
    const rightToLeft = styleOf(element.ownerDocument.documentElement).direction === "rtl";
    return scrolled || ((rightToLeft || box.right + scrollX > 0) && box.bottom + scrollY > 0);
  }

  // A definition is drawn wherever a <use> names it.
  #isUsed(element) {
    for (const outer of lineage(element)) {
      const { display, visibility, opacity } = styleOf(outer);
      if (outer.localName === "defs" || visibility !== "visible" || opacity < 0.05) break;
      if (display === "none" && outer.localName !== "symbol") break;
      const uses = outer.id ? element.ownerDocument.querySelectorAll(`use[*|href="#${CSS.escape(outer.id)}"]`) : [];
      if ([...uses].some((use) => this.shows(use) && boxOf(use).height >= TINY)) return true;
    }
    return false;
  }

  // What an element inherits from those around it. `ground` is null where a picture or a gradient lies behind it.
  #around(element) {
    if (!element) return { opacity: 1, ground: WHITE };
    if (!this.#surroundings.has(element)) {
      this.#surroundings.set(element, this.#within(element, this.#around(parentOf(element))));
    }
    return this.#surroundings.get(element);
  }

  #within(element, outer) {
    const style = styleOf(element);
    const box = element.getBoundingClientRect();
    const isRoot = element === element.ownerDocument.documentElement || element === element.ownerDocument.body;
    const clips = !isRoot && style.overflow !== "visible" && !["inline", "contents"].includes(style.display);
    const placed = ["absolute", "fixed"].includes(style.position);
    const collapsed =
      style.display === "none" || // checkVisibility misses this on an SVG group.
      (clips && Math.min(box.width, box.height) <= 2) ||
      (placed && /^rect\((?:[01]px,? ?){4}\)/.test(style.clip)) ||
      /^(?:inset\((?:[5-9]\d|100)%\)|circle\(0(?:px|%))/.test(style.clipPath) ||
      (placed && Math.min(parseFloat(style.left), box.left - innerWidth) > FAR && !outer.scrolled) ||
      ["defs", "symbol", "clipPath", "mask"].includes(element.localName);
    const opacity = parseFloat(style.opacity) * parseFloat(/opacity\(([\d.]+)/.exec(style.filter)?.[1] ?? 1);
    const fill = rgba(style.backgroundColor);
    const unknown =
      style.backgroundImage !== "none" ||
      style.mixBlendMode !== "normal" ||
      (isRoot && style.colorScheme === "dark" && fill[3] < 1) ||
      (this.unstyled && /\b(?:bg|btn|from)-|dark/.test(element.getAttribute("class"))) ||
      ["::before", "::after"].some((pseudo) => styleOf(element, pseudo).content !== "none" && isPainted(styleOf(element, pseudo)));
    return {
      // Text that blinks or pulses is seen, whatever the moment.
      opacity: outer.opacity * (style.animationIterationCount.includes("infinite") ? 1 : opacity),
      collapsed: collapsed || outer.collapsed,
      scrolled: outer.scrolled || (clips && /auto|scroll/.test(style.overflow)) || element.scrollTop > 0,
      frame: element.localName === "svg" && (style.overflow !== "visible" || isRoot) ? box : outer.frame,
      ground: unknown || (!outer.ground && fill[3] < 1) ? null : over(fill, outer.ground ?? WHITE),
    };
  }

  #blendsIn(element, box) {
    const style = styleOf(element);
    const drawn = isDrawing(element);
    const outlined = drawn ? style.stroke !== "none" : parseFloat(style.webkitTextStrokeWidth) > 0;
    if (outlined || style.textShadow !== "none" || (drawn && style.fill.startsWith("url"))) return false;
    const [red, green, blue, alpha] = rgba(drawn ? style.fill : style.webkitTextFillColor);
    const ink = [red, green, blue, alpha * (drawn ? parseFloat(style.fillOpacity) : 1)];
    if (ink[3] < 0.05) return !lineage(element).some((outer) => styleOf(outer).backgroundClip.includes("text"));
    const blendsWith = (ground) => ground && alike(over(ink, ground), ground);
    const { ground } = this.#around(element);
    if (!drawn && !blendsWith(ground)) return false;
    // Something else may lie under the text. In a drawing, the last shape before it does.
    const under = this.#layersAt(element, box);
    const colourOf = (layer) => layer.colour && over(layer.colour, ground ?? WHITE);
    if (!drawn) return under.every((layer) => blendsWith(colourOf(layer)));
    const shapes = under.filter((layer) => layer.element.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
    const last = shapes.at(-1);
    if (last?.element.localName === "rect" && last.colour?.[3] === 1) return blendsWith(colourOf(last));
    return blendsWith(ground) && shapes.every((layer) => blendsWith(colourOf(layer)));
  }

  // Only by an empty, opaque box. What a dialog or a loading screen covers will be seen.
  #isCovered(element, box) {
    const lids = this.#layersOf(element.ownerDocument).lids.filter(
      (lid) => holds(lid.box, [box.left + 1, box.top + 1]) && holds(lid.box, [box.right - 1, box.bottom - 1]),
    );
    if (!lids.length || styleOf(element).pointerEvents === "none") return false;
    const view = element.ownerDocument.defaultView;
    const [x, y] = centreOf(box);
    const { scrollX, scrollY } = view;
    view.scrollTo({ top: scrollY + y - view.innerHeight / 2, behavior: "instant" });
    const stack = element.ownerDocument.elementsFromPoint(x, y + scrollY - view.scrollY);
    view.scrollTo({ left: scrollX, top: scrollY, behavior: "instant" });
    return stack.slice(0, Math.max(stack.indexOf(element), 0)).some((above) => lids.some((lid) => lid.element === above));
  }

  #layersAt(element, box) {
    const centre = centreOf(box);
    const { all } = this.#layersOf(element.ownerDocument);
    return all.filter((layer) => holds(layer.box, centre) && !layer.element.contains(element));
  }

  // Everything painted. `colour` is null for a picture or a gradient.
  #layersOf(page) {
    if (this.#layers.has(page)) return this.#layers.get(page);
    const layers = { all: [], lids: [] };
    for (const element of page.querySelectorAll("*")) {
      const style = styleOf(element);
      const isShape = element.matches("rect, circle, ellipse, path, polygon, polyline, line, use");
      const isPicture = element.matches("img, image, video, canvas, iframe") || style.backgroundImage !== "none";
      if (!(isShape || isPicture || isPainted(style)) || !element.checkVisibility()) continue;
      const unknown = isPicture || (isShape && (style.fill === "none" || style.fill.startsWith("url")));
      const paint = rgba(isShape ? style.fill : style.backgroundColor);
      const alpha = paint[3] * this.#around(element).opacity * (isShape ? parseFloat(style.fillOpacity) : 1);
      const layer = { element, box: element.getBoundingClientRect(), colour: unknown ? null : paint.with(3, alpha) };
      layers.all.push(layer);
      const isLid = element.localName === "rect" || (style.position === "absolute" && !element.childNodes.length);
      if (isLid && layer.colour?.[3] === 1) layers.lids.push(layer);
    }
    this.#layers.set(page, layers);
    return layers;
  }
}
