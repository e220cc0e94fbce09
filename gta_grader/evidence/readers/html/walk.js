// Lists what a page shows, as the events of flow.py. It runs after sight.js, apart from the page's own scripts.

const CODE = new Set(["script", "style", "head", "title", "desc", "metadata", "noscript", "datalist"]);
const WORDLESS_INPUTS = new Set(["checkbox", "radio", "password", "file", "color", "range", "image"]);
const CONTROLS = "button, summary, label, a[href^='#'], [onclick], [role=tab], [aria-controls], input[type=button]";
const INLINE = "a, b, em, font, i, img, input, link, meta, small, span, strong, sub, sup";
const MOST_CLICKS = 200;
const EXPLORING_MS = 5000;

function roleOf(element, style) {
  const name = element.localName;
  if (/^h[1-6]$/.test(name)) return name;
  if (name === "table") return "table";
  if (name === "tr") return "row";
  if (element.matches("td, th") && style.display !== "none") return `cell:${element.colSpan}:${element.rowSpan}`;
  if (style.display === "none" && element.matches(INLINE)) return null;
  if (name === "tspan") return element.matches("[x], [dy]") ? "block" : null;
  return name === "br" || name === "text" || !/^(inline|contents|ruby|math)/.test(style.display) ? "block" : null;
}

function childrenOf(element) {
  if (element.localName === "iframe") return element.contentDocument?.body ? [element.contentDocument.body] : [];
  const slotted = element.localName === "slot" ? element.assignedNodes() : [];
  return slotted.length ? slotted : (element.shadowRoot ?? element).childNodes;
}

function fieldText(element) {
  if (element.localName === "select") return [...(element.size > 1 ? element.options : element.selectedOptions)].map((option) => option.label).join(", ");
  if (!element.matches("input, textarea")) return null;
  return WORDLESS_INPUTS.has(element.type) ? "" : element.value || element.placeholder;
}

// An event of text also holds its node, so that it can be looked at again.
function walk(node, sight, events, framed = true) {
  const add = (source, text, action = "text") =>
    events.push([!text.trim() || (framed && sight.reads(source)) ? action : "hidden", text, source]);
  if (node.nodeType === Node.TEXT_NODE) {
    const keepsSpaces = node.data.trim() || node.data.includes("\n") || parentOf(node).closest("pre");
    add(node, node.data, keepsSpaces && /^pre/.test(styleOf(parentOf(node)).whiteSpace) ? "pre" : "text");
  }
  if (node.nodeType !== Node.ELEMENT_NODE || CODE.has(node.localName)) return events;
  const style = styleOf(node);
  const role = roleOf(node, style);
  const generated = (pseudo) => {
    const [, text] = /^"([^"]*[\p{L}\p{N}][^"]*)"$/u.exec(styleOf(node, pseudo).content) ?? [];
    const { display, opacity, visibility, color } = styleOf(node, pseudo);
    if (text && display !== "none" && opacity > 0.05 && visibility === "visible" && color === style.color) add(node, text);
  };
  const apart = /^inline-/.test(style.display) ? [["text", " "]] : [];
  events.push(...(role ? [["open", role]] : apart));
  const text = fieldText(node);
  if (text === null) {
    generated("::before");
    const shown = framed && (node.localName !== "iframe" || (sight.shows(node) && node.clientHeight > TINY));
    for (const child of childrenOf(node)) walk(child, sight, events, shown);
    generated("::after");
  } else {
    add(node, ` ${text} `);
  }
  events.push(...(role ? [["close", role]] : apart));
  return events;
}

// Opens what a reader could open: tabs, accordions, menus and slides. Text that then shows is not hidden.
async function explore(events, unstyled) {
  let hidden = events.filter(([action, , node]) => action === "hidden" && node.ownerDocument === document);
  const deadline = performance.now() + EXPLORING_MS;
  let clicks = 0;
  const goesOn = () => hidden.length && clicks++ < MOST_CLICKS && performance.now() < deadline;
  const reveals = async (action) => {
    action();
    await new Promise((done) => setTimeout(done));
    for (const animation of document.getAnimations()) {
      if (isFinite(animation.effect?.getComputedTiming().endTime) && animation.playbackRate) animation.finish();
    }
    const sight = new Sight(unstyled);
    const shown = hidden.filter(([, , node]) => node.isConnected && sight.reads(node));
    for (const event of shown) event[0] = "text";
    hidden = hidden.filter(([action]) => action === "hidden");
    return shown.length > 0;
  };
  navigation.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());

  await reveals(() => document.querySelectorAll("details").forEach((details) => Object.assign(details, { name: "", open: true })));
  const key = { key: "ArrowRight", code: "ArrowRight", keyCode: 39, bubbles: true };
  while (goesOn() && (await reveals(() => document.body?.dispatchEvent(new KeyboardEvent("keydown", key)))));
  const isControl = (element) =>
    element.matches(CONTROLS) || (!element.closest("a") && styleOf(element).cursor === "pointer" && styleOf(parentOf(element) ?? element).cursor !== "pointer");
  const untried = new Set([...document.querySelectorAll("body *")].filter((element) => element.click && isControl(element)));
  while (goesOn()) {
    const sight = new Sight(unstyled);
    const control = untried.values().find((element) => sight.shows(element));
    if (!control) break;
    untried.delete(control);
    while ((await reveals(() => control.click())) && goesOn());
  }
  await reveals(hoverEverywhere);
}

function hoverEverywhere(holders = document.styleSheets) {
  for (const holder of holders) {
    if (holder.selectorText) holder.selectorText = holder.selectorText.replace(/:(hover|focus-within|focus)(?!-)/g, ":not(._)");
    try {
      hoverEverywhere(holder.cssRules ?? []);
    } catch {
      // A sheet that failed to load refuses to list its rules.
    }
  }
}

async function look({ selector, explores, unstyled }) {
  const sight = new Sight(unstyled);
  const events = walk(document.documentElement, sight, []);
  const isSeen = (element) => sight.shows(element.closest("select") ?? element);
  const inside = (element) => (element.localName === "option" ? [["text", element.label]] : walk(element, sight, []));
  // An element whose only words are hidden is not seen either.
  const isBlank = (found) => found.some(([action]) => action === "hidden") && !found.some(([action, text]) => ["text", "pre"].includes(action) && text.trim());
  const matches = selector ? [...document.querySelectorAll(selector)].filter(isSeen).map(inside).filter((found) => !isBlank(found)) : [];
  const title = document.title;
  if (explores) await explore(events, unstyled);
  const plain = (found) => found.map(([action, text]) => [action, text.toWellFormed()]);
  return JSON.stringify({ title: title.toWellFormed(), events: plain(events), matches: matches.map(plain) });
}
