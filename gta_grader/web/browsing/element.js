// Prepares an element for input from the mouse or the keyboard. A string that is returned says why it cannot be.
function (job, text) {
  const element = this.nodeType === Node.ELEMENT_NODE ? this : this.parentElement;
  if (!element?.isConnected) return "it is no longer on the page";
  if (job !== "hover" && element.matches(":disabled")) return "it is disabled";

  const holds = (outer, node) => !!node && (node === outer || holds(outer, node.assignedSlot ?? node.parentNode ?? node.host));
  const announce = () => ["input", "change"].forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true })));
  const aim = (target) => {
    let cover = null;
    // A styled checkbox is often out of sight, and reached through its label.
    for (const one of [target, ...(target.labels ?? [])]) {
      for (const block of ["nearest", "center", "end", "start"]) {
        one.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
        for (const box of [one, ...one.children].flatMap((part) => [...part.getClientRects()])) {
          const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
          const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
          if (left >= right || top >= bottom) continue;
          for (const share of [0.5, 0.15, 0.85]) {
            const [x, y] = [left + (right - left) * share, top + (bottom - top) * share];
            const hit = one.getRootNode().elementFromPoint(x, y);
            if (holds(one, hit) || hit?.closest("label")?.control === target) return { x, y };
            cover ??= hit;
          }
        }
      }
    }
    return cover && !holds(cover, target) ? `a <${cover.localName}> element covers it` : "it is not visible";
  };
  const focus = (target) => {
    target.focus();
    return holds(target, target.getRootNode().activeElement) || target.isContentEditable ? {} : "it takes no keys";
  };

  const fill = () => {
    const field = element.control ?? element;
    const isText = field.matches("textarea, input") && !/checkbox|radio|button|submit|reset|image|file/.test(field.type);
    if (!isText && !field.isContentEditable) return "it is not a text field";
    if (field.readOnly) return "it is read-only";
    if (/date|time|month|week|color|range|number/.test(field.type)) {
      const trial = field.cloneNode();
      trial.value = text.trim();
      if (trial.value !== text.trim().toLowerCase() && trial.value !== text.trim()) {
        return `that is no value for a field of type ${field.type}`;
      }
      if (field.type !== "number") {
        // What must be typed into these depends on the locale.
        field.focus();
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, trial.value);
        announce();
        return { done: true };
      }
    }
    const focused = focus(field);
    if (isText) field.select();
    else getSelection().selectAllChildren(field);
    return focused;
  };

  const choose = () => {
    const list = element.closest("select");
    if (list?.disabled) return "it is disabled";
    if (!list || list.multiple || list.size > 1) return aim(element);
    if (element.selected) return { done: true };
    // From the option above, one key press makes the browser itself report the change.
    list.focus();
    list.selectedIndex = element.index - 1;
    return {};
  };
  const confirmChoice = () => {
    if (!element.selected) {
      // The page, or the system, has another use for that key.
      element.selected = true;
      announce();
    }
    return {};
  };

  return { click: () => aim(element), hover: () => aim(element), focus: () => focus(element), fill, choose, confirmChoice }[job]();
}
