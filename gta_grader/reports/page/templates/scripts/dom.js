"use strict";
// Builds elements. Everything from a submission is set as text, never as markup.

const byId = (id) => document.getElementById(id);

/** `el("a.chip", {href}, "text", child)`. Attributes are optional; children that are empty or false are passed over. */
const el = (name, ...parts) => fill(name, (tag) => document.createElement(tag), parts);
const svg = (name, ...parts) => fill(name, (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

function fill(name, create, parts) {
  const [tag, ...classes] = name.split(".");
  const made = create(tag || "div");
  made.classList.add(...classes.filter(Boolean));
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") Object.entries(value).forEach((property) => made.style.setProperty(...property));
    else if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(key, key === "title" ? unforced(value) : value);
  }
  return put(made, parts);
}

/** A text could reverse itself and the figures after it. Its overrides of direction are shown, and not obeyed. */
const unforced = (text) => text.replace(/[\u202a-\u202c]/g, "").replace(/[\u202d\u202e]/g, "⇄");

function put(holder, ...children) {
  holder.replaceChildren();
  for (const child of children.flat(Infinity))
    if (child) holder.append(typeof child === "string" ? unforced(child) : child);
  return holder;
}

function card(title, hint, ...children) {
  return el("section.card", el("h2", title), hint && el("p.hint", hint), children);
}

/** Its content is made when it is first opened. */
function fold(title, content, isOpen = false) {
  const details = el("details.fold", { open: isOpen }, el("summary", title));
  const load = () => details.append(el("div", content()));
  if (isOpen) load();
  else details.addEventListener("toggle", load, { once: true });
  return details;
}

/** `options` are [value, text] pairs. */
function select(label, options, chosen, onchange) {
  return el(
    "select",
    { "aria-label": label, onchange: (event) => onchange(event.target.value) },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
}

function table(header, rows) {
  return el(
    ".scroll",
    el(
      "table",
      el(
        "thead",
        el(
          "tr",
          header.map((cell) => el("th", { scope: "col" }, cell)),
        ),
      ),
      el(
        "tbody",
        rows.map((cells) =>
          el(
            "tr",
            cells.map((cell) => el("td", cell)),
          ),
        ),
      ),
    ),
  );
}

/** Shows the first items, with a button for the rest. */
function firstOf(items, most, render) {
  const holder = el("div", render(items.slice(0, most)));
  const showAll = () => put(holder, render(items));
  if (items.length > most) holder.append(el("button.more", { onclick: showAll }, `Show all ${whole(items.length)}`));
  return holder;
}

function showDialog(title, ...children) {
  const dialog = byId("dialog");
  put(dialog, el("header", el("h2", title), el("button", { onclick: () => dialog.close() }, "Close")), children);
  if (!dialog.open) dialog.showModal();
}

// A browser may refuse storage to a file, or have none left.
function remembered(key) {
  try {
    return localStorage.getItem(`gta-grader ${key}`);
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(`gta-grader ${key}`, value);
    return true;
  } catch {
    return false;
  }
}
