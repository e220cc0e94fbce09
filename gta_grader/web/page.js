// Runs before a page's own scripts. It reads and fills many fields in one call, since each call is dear.
(() => {
  const SHORT_MS = 50, LONG_MS = 1000, PATIENCE_MS = 3000;
  const later = setTimeout.bind(window), cancel = clearTimeout.bind(window);
  const errors = [], blocked = [];

  addEventListener("error", (event) => {
    if (event.target instanceof HTMLScriptElement) blocked.push(event.target.src);
    else if (event.message && errors.length < 10) errors.push(event.message);
  }, true);

  // Pages show fields from timers. Those that a timer sets again and again are clocks, and nobody waits for them.
  const timers = new Set();
  let depth = 0;
  window.setTimeout = (work, delay, ...rest) => {
    if (typeof work !== "function") return later(work, delay);
    const own = depth + 1;
    const id = later(() => {
      timers.delete(id);
      depth = own;
      try { work.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (own < 10 && (delay || 0) <= (depth ? SHORT_MS : LONG_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => { timers.delete(id); cancel(id); };

  async function settle() {
    const end = performance.now() + PATIENCE_MS;
    while ((timers.size || window.jQuery?.timers?.length) && performance.now() < end) {
      await new Promise((done) => later(done));
    }
  }

  const isDrawn = (element) => {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    return box.width > 0 && box.height > 0;
  };
  // What a pointer would press. Styled buttons hide the control, or let clicks through it, and show its label.
  function handleOf(element) {
    const drawn = [element, ...(element.labels ?? []), element.closest("label")].filter((one) => one && isDrawn(one));
    return drawn.find((one) => getComputedStyle(one).pointerEvents !== "none") ?? drawn[0];
  }
  const isUsable = (element) => !element.matches(":disabled") && Boolean(handleOf(element));
  const kindOf = (element) => (element.localName === "input" ? element.type : element.localName);

  function controls(name) {
    const named = [...document.getElementsByName(name)];
    if (!named[0]?.matches("input, select, textarea")) return [];
    return named.filter((one) => kindOf(one) === kindOf(named[0]));
  }

  function valueOf(kind, group) {
    const ticked = group.filter((one) => one.checked).map((one) => one.value);
    if (kind === "select") return [...group[0].selectedOptions].map((one) => one.value).join("|");
    return kind === "checkbox" ? ticked : kind === "radio" ? ticked[0] ?? "" : group[0].value;
  }

  function describe(name) {
    const group = controls(name), [first] = group;
    if (!first) return [];
    const kind = kindOf(first), isGroup = kind === "radio" || kind === "checkbox";
    const choices = kind === "select" ? [...first.options] : isGroup ? group : [];
    const box = (group.map(handleOf).find(Boolean) ?? first).getBoundingClientRect();
    return [[box.top, box.left, {
      name, kind,
      value: valueOf(kind, group),
      shown: group.some(isDrawn),
      first_shown: isDrawn(first),
      usable: isGroup ? group.some(isUsable) : isUsable(first) && !first.readOnly,
      options: choices.filter((one) => !one.disabled || isGroup).map((one) => one.value),
      limits: kind === "range" ? [+first.min || 0, +(first.max || 100) || 0, +first.step || 1] : null,
    }]];
  }

  const read = (names) => ({
    fields: names.flatMap(describe).sort((a, b) => a[0] - b[0] || a[1] - b[1]).map((one) => one[2]),
    errors, blocked,
    pictures: [...document.images].filter((one) => one.getAttribute("src") && one.complete && !one.naturalWidth)
      .map((one) => one.src.slice(0, 200)),
  });

  function send(element, Kind, ...types) {
    for (const type of types) element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, view: window }));
  }

  function click(element) {
    if (!isUsable(element)) throw new Error("it is hidden or disabled");
    const handle = handleOf(element);
    send(handle, MouseEvent, "mousedown");
    element.focus({ preventScroll: true });
    send(handle, MouseEvent, "mouseup");
    handle.click();
  }

  // Through the prototype, so that a framework which watches the property sees a change.
  function set(element, property, value) {
    Reflect.set(Object.getPrototypeOf(element), property, value, element);
    send(element, Event, "input", "change");
  }

  const loose = (text) => (/^\s*[+-]?(\d+\.?\d*|\.\d+)\s*$/.test(text) ? String(+text) : text.trim().toLowerCase());
  function pick(choices, value) {
    const labels = (one) => [...(one.labels ?? [one])].map((label) => loose(label.textContent));
    const tests = [(one) => one.value === value, (one) => loose(one.value) === loose(value), (one) => labels(one).includes(loose(value))];
    const found = tests.map((test) => choices.filter(test)).find((matching) => matching.length);
    if (!found) throw new Error(`it has no option ${JSON.stringify(value)}`);
    return found.find(isUsable) ?? found[0];
  }
  const pickAll = (choices, value) =>
    (choices.some((one) => one.value === value) ? [value] : value.split("|").filter(Boolean)).map((one) => pick(choices, one));

  function tick(box, isWanted) {
    click(box);
    if (box.checked !== isWanted) box.click();  // Its label is for another id.
    if (box.checked !== isWanted) throw new Error("the page undid the click");
  }

  const ACTIONS = {
    radio: (group, value) => tick(pick(group, value), true),
    checkbox(group, value) {
      const wanted = pickAll(group, value);
      for (const box of group) if (box.checked !== wanted.includes(box)) tick(box, !box.checked);
    },
    select([list], value) {
      const wanted = list.multiple ? pickAll([...list.options], value) : [pick([...list.options], value)];
      if (wanted.some((one) => one.disabled)) throw new Error("that option is disabled");
      click(list);
      for (const option of list.options) option.selected = wanted.includes(option);
      send(list, Event, "input", "change");
    },
    range([slider], value) {
      if (!value.trim() || !Number.isFinite(+value)) throw new Error(`${JSON.stringify(value)} is not a number`);
      click(slider);
      set(slider, "value", String(+value));
    },
    text([box], value) {
      if (box.readOnly) throw new Error("it is read-only");
      click(box);
      if (!/^(textarea|text|search|url|tel|email|password|number)$/.test(box.type)) return set(box, "value", value);
      if (document.activeElement !== box) throw new Error("it does not take the focus");
      box.select();
      send(box, KeyboardEvent, "keydown");
      // The browser's own editing: it heeds maxlength, fires `input`, and fires `change` on leaving.
      document.execCommand(value ? "insertText" : "delete", false, box.localName === "input" ? value.replace(/\n/g, " ") : value);
      send(box, KeyboardEvent, "keyup");
      box.blur();
    },
  };

  // Null, or why it failed.
  function act([action, name, value]) {
    try {
      const group = controls(name);
      if (!group.length) throw new Error("there is no such field");
      const kind = kindOf(group[0]);
      if (action !== (kind in ACTIONS ? kind : "text")) throw new Error(`it is a field of type ${kind}`);
      ACTIONS[action](group, value);
      return null;
    } catch (error) {
      return error.message;
    }
  }

  const captionOf = (element) => (element.textContent.trim() || element.value || "").slice(0, 80);
  function* openers(element) {
    for (let part = element; part; part = part.parentElement) {
      if (part.matches("details:not([open])")) yield* part.querySelectorAll(":scope > summary");
      if (!part.getAttribute("id") || isDrawn(part)) continue;
      const id = CSS.escape(part.getAttribute("id"));
      yield* document.querySelectorAll(`[data-target="#${id}"], [data-bs-target="#${id}"], [href="#${id}"], [aria-controls="${id}"]`);
    }
  }

  // Presses what opens a panel or turns the page, until one of these fields can be used. Gives the captions pressed.
  const useless = new WeakSet();
  async function reveal(names) {
    const waiting = () => names.flatMap(controls), pressed = [];
    await settle();
    const onward = [...document.querySelectorAll("button, input[type=button], a[onclick], a.btn, [role=button]")]
      .filter((one) => /^\W*(next|continue|proceed|start|begin)\b/i.test(captionOf(one)));
    for (const button of new Set([...waiting().flatMap((one) => [...openers(one)]), ...onward])) {
      if (waiting().some(isUsable)) break;
      if (useless.has(button) || !isUsable(button)) continue;
      pressed.push(captionOf(button));
      click(button);
      await settle();
      if (!waiting().some(isUsable)) useless.add(button);
    }
    return pressed;
  }

  Object.defineProperty(window, "gtaPage", { value: { settle, controls, handleOf, isDrawn, read, act, reveal } });
})();
