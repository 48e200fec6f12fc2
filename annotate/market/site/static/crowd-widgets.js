// Lends our widgets to the crowd elements: Amazon's attributes go in, and its answers come out.
window.crowdWidgets = (() => {
  const { translate } = annotateLanguage;
  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  // Amazon's examples have bare keys, single quotes and trailing commas. Nothing here is run as code.
  function setting(element, name) {
    const token = /(['"])((?:\\.|[^\\])*?)\1(?=\s*(?:[,:\]}]|$))|(\w+)(?=\s*:)|,(?=\s*[\]}])/gs;
    const inner = (text) => text.replace(/\\.|["\n\t]/gs, (part) => (part === "\\'" ? "'" : part[1] ? part : JSON.stringify(part).slice(1, -1)));
    const text = element.getAttribute(name)?.trim() || "null";
    try { return JSON.parse(text) } catch {}
    return JSON.parse(text.replace(token, (_, quote, quoted, key) => (quote || key ? `"${inner(quoted ?? key)}"` : "")));
  }

  // The parts are those of the kind's widget.html.
  function widget(kind, start, ...parts) {
    const defaultValue = start.length ? JSON.stringify(start) : "";
    const input = make("input", { type: "text", className: "answer unseen", name: "crowd-widget", defaultValue, required: true, tabIndex: -1, ariaHidden: true });
    const element = make(`annotate-${kind}`, { className: `widget ${kind}` }, input, ...parts);
    return { element, input, given: () => JSON.parse(input.value || "[]") };
  }

  // A label that only a given mark has gets a pen too, or the mark would show under another's name.
  function pens(labels, marks, className) {
    const names = new Map(labels.map((each) => [String(each.label ?? each), each.fullDisplayName]));
    for (const { label } of marks) names.set(String(label), names.get(String(label)));
    if (!names.size) throw new Error("The element has no labels.");
    const buttons = [...names].map(([value, name]) => make("button", { type: "button", className, value }, make("bdi", {}, name ?? value)));
    return make("div", { className: "tools pens" }, ...buttons);
  }

  function boxesOn(image, labels, marks) {
    const start = marks.map(({ left, top, width, height, label }) => [+left, +top, +left + +width, +top + +height, String(label)]);
    const stage = make("div", { className: "stage", dir: "ltr", role: "group" }, make("div", { className: "sheet" }, image));
    image.draggable = false;
    return widget("boxes", start, pens(labels, marks, "tool"), stage);
  }

  function boxes(host, labels, image) {
    const marks = setting(host, "initial-value"), made = boxesOn(image, labels, marks ?? []), { input } = made;
    const answer = () => ({
      boundingBoxes: made.given().map(([left, top, right, bottom, label]) => ({ height: bottom - top, label, left, top, width: right - left })),
      ...(marks && { initialValueModified: (input.defaultValue || "[]") !== input.value }),
      inputImageProperties: { height: image.naturalHeight, width: image.naturalWidth },
    });
    return { ...made, answer };
  }

  // Gaps and units alternate, as lists of code points. A unit is a word or any other single character.
  function piecesOf(text, cuts) {
    const inWord = /^(?![\p{sc=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{N}\p{Pc}]/u;
    const pieces = [[]];
    let offset = 0, wasWord = false;
    for (const { segment } of new Intl.Segmenter().segment(text)) {
      const isWord = inWord.test(segment), points = [...segment];
      if (isWord && wasWord && !cuts.has(offset)) pieces.at(-2).push(...points);
      else if (segment.trim()) pieces.push(points, []);
      else pieces.at(-1).push(...points);
      wasWord = isWord;
      offset += points.length;
    }
    return pieces;
  }

  function spans(host) {
    const marks = setting(host, "initial-value") ?? [];
    const start = marks.map(({ startOffset, endOffset, label }) => [+startOffset, +endOffset, String(label)]);
    const pieces = piecesOf(host.getAttribute("text") ?? "", new Set(start.flat()));
    const passage = make("p", { className: "passage", dir: "auto" }, ...pieces.map((piece, i) => (i % 2 ? make("u", {}, piece.join("")) : piece.join(""))));
    // The widget asks which way the arrow keys go.
    if (/^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(passage.textContent)) passage.dir = "rtl";
    passage.dataset.lengths = pieces.map((piece) => piece.length).join(" ");
    const made = widget("spans", start, pens(setting(host, "labels") ?? [], marks, "tool pen"), passage);
    return { ...made, answer: () => ({ entities: made.given().map(([startOffset, endOffset, label]) => ({ endOffset, label, startOffset })) }) };
  }

  function several(host, categories) {
    const tick = (text, properties, className = "") => make("label", { className }, make("input", { type: "checkbox", ...properties }), make("span", {}, text));
    const ticks = make("div", { className: "ticks" }, ...categories.map((value) => tick(value, { value })));
    const none = setting(host, "exclusion-category");
    if (none) ticks.append(tick(none.text ?? translate("None of these"), {}, "none"));
    const made = widget("several", [], ticks, make("p", { className: "hint" }, make("span")));
    Object.assign(made.element.dataset, { min: none ? 0 : 1, max: categories.length });
    return { ...made, answer: () => ({ labels: made.given() }) };
  }

  // The image with the earlier work that the worker is to judge. `load` makes an image.
  function overlaid(host, image, load) {
    const overlay = setting(host, "overlay") ?? {}, { boundingBox, semanticSegmentation: mask } = overlay;
    if (boundingBox?.value.length) {
      return make("fieldset", { className: "drawn", disabled: true }, boxesOn(image, boundingBox.labels ?? [], boundingBox.value).element);
    }
    if (boundingBox || !Object.keys(overlay).length) return image;
    const legend = Object.entries(mask.labelMappings ?? {}).map(([label, { color }]) => {
      const entry = make("bdi", {}, label);
      entry.style.borderColor = color;
      return entry;
    });
    const layers = make("div", {}, image, Object.assign(load(mask.src), { alt: "" }));
    return make("div", { className: "crowd-mask" }, layers, make("p", {}, ...legend));
  }

  // Keys go to the widget that has the focus, or to the page's only one.
  addEventListener("keydown", (event) => {
    const { target, key, ctrlKey, metaKey, altKey } = event, all = document.querySelectorAll(".widget:has(> .answer:enabled), .crowd-options");
    const writing = target.matches?.("textarea, select, [contenteditable], input:not([type=radio], [type=checkbox], .answer)");
    if (writing || event.defaultPrevented || event.repeat || key === "Enter" || ctrlKey || metaKey || altKey) return;
    const act = (target.closest?.(".widget") ?? (all.length === 1 ? all[0] : null))?.shortcut?.(event);
    if (!act) return;
    event.preventDefault();
    act();
  });

  return { boxes, spans, several, overlaid };
})();
