// The page as it shows now, in plain HTML with no scripts or styling. With a name, only what is around that field.
([name, before, after]) => {
  const { controls, handleOf } = gtaPage;
  const KEPT = ["name", "type", "alt", "title", "placeholder", "min", "max", "step", "maxlength", "colspan"];
  const SILENT = /^(div|span|font|center|section|form|tbody|thead|a|small)$/;
  const escape = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/"/g, "&quot;");
  const own = name === null ? [] : controls(name);
  let html = "", start, end;

  // Some pages label their buttons from a style sheet.
  function styled(node, side) {
    const words = /^"(.*[\p{L}\p{N}].*)"$/u.exec(getComputedStyle(node, side).content.replaceAll("\\a ", " "));
    return words ? ` ${escape(words[1])} ` : "";
  }

  function write(node) {
    if (node.nodeType === Node.TEXT_NODE) html += node.data.replace(/\s+/g, " ").replace(/</g, "&lt;");
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, svg, noscript")) return;
    const tag = node.localName, style = getComputedStyle(node), isControl = node.matches("input, select, textarea");
    if (isControl ? !handleOf(node) : style.display === "none" || style.visibility === "hidden") return;
    if (own.includes(node)) start ??= html.length;
    const attributes = KEPT.filter((key) => node.hasAttribute(key)).map((key) => [key, node.getAttribute(key)]);
    if (node.matches("input, option")) attributes.push(["value", node.value]);
    // Instructions speak of "the highlighted word" and "the text in red".
    if (/^(span|font)$/.test(tag)) attributes.push(...["style", "color", "class"].filter((key) => node.getAttribute(key)).map((key) => [key, node.getAttribute(key)]));
    const marks = attributes.map(([key, value]) => ` ${key}="${escape(value)}"`).join("") + (node.matches(":checked") ? " checked" : "");
    const isWritten = marks || !SILENT.test(tag), gap = style.display.startsWith("inline") || tag === "option" ? "" : "\n";
    html += gap + (isWritten ? `<${tag}${marks}>` : "") + styled(node, "::before");
    if (tag === "textarea") html += escape(node.value);
    else (node.matches("details:not([open])") ? node.querySelectorAll(":scope > summary") : node.childNodes).forEach(write);
    html += styled(node, "::after") + (isWritten && !node.matches("input, img, br, hr") ? `</${tag}>` : "") + gap;
    if (own.includes(node)) end = html.length;
  }

  document.body.childNodes.forEach(write);
  if (name !== null) {
    const from = start > before ? html.lastIndexOf("\n", start - before) : 0, to = html.indexOf("\n", end + after);
    html = start === undefined ? "" : html.slice(Math.max(from, 0), to < 0 ? undefined : to);
  }
  return html.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")).trim().toWellFormed();
}
