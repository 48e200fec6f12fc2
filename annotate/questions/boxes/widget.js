(class extends AnswerWidget {
  static COLOURS = ["#ffd21f", "#35d0ff", "#ff7ac8", "#6fe86b", "#ff9440", "#b9a0ff", "#ff6b6b", "#2fe6c3"];
  static MOST_BOXES = 1000;

  setUp() {
    const { translate, say, direction } = annotateLanguage;
    [this.stage, this.sheet, this.image] = [".stage", ".sheet", "img"].map((part) => this.querySelector(part));
    // A box is [left, top, right, bottom, key]. `chosen` is the selected one's position, or -1.
    Object.assign(this, { pens: [...this.querySelectorAll(".tool")], pen: 0, chosen: -1, scale: 1, past: [], shapes: [], pointers: new Map() });
    const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
    const bind = (button, key, act) => {
      if (key) add(button, "kbd", { textContent: key, ariaHidden: true });
      // After a click, Enter and the arrows should reach the image and not this button.
      button.onclick = ({ detail }) => { act(); if (detail) this.refocus() };
      return button;
    };
    this.pens.forEach((pen, i) => bind(pen, this.pens[1] && i < 9 && i + 1, () => this.label(i)).style.setProperty("--ink", this.colour(i)));
    const tools = add(this, "div", { className: "tools", dir: direction });
    const tool = (text, key, act, ariaLabel = null) => bind(say(add(tools, "button", { type: "button", className: "tool", disabled: this.input.disabled && !this.step.hidden, ariaLabel, title: ariaLabel ?? "" }), text), key, act);
    this.tools = {
      "-": tool("−", "", () => this.zoom(1 / 1.5), translate("Zoom out")),
      "+": tool("+", "", () => this.zoom(1.5), translate("Zoom in")),
      b: tool(translate("Add a box"), "B", () => this.addBox()),
      x: tool(translate("Delete"), "X", () => this.chosen < 0 || this.change(this.boxes.filter((_, i) => i !== this.chosen), -1)),
      z: tool(translate("Undo"), "Z", () => this.undo()),
      n: tool(translate("Nothing to mark"), "N", () => this.nothing()),
    };
    this.count = add(tools, "p", { className: "count", ariaLive: "polite" });
    say(add(this, "p", { className: "hint for-keys" }), translate("Drag to draw. Click a box to move or resize it. Arrow keys move it, with Shift they resize it, and with Alt they go one pixel. Enter goes on."));
    say(add(this, "p", { className: "hint for-touch" }), translate("Drag to draw. Tap a box to move or resize it. Use two fingers to zoom and look around."));

    this.image.alt = this.stage.ariaLabel = translate("The image to label");
    this.image.addEventListener("load", () => this.draw());
    if (this.input.name) this.stage.tabIndex = 0;
    this.input.onfocus = () => this.stage.focus();
    this.input.form?.addEventListener("reset", () => Object.assign(this, { past: [], chosen: -1 }));
    this.addEventListener("keydown", (event) => {
      // The layout passes on the current question's keys. The practice does not.
      const act = this.editingKey(event) ?? (this.step.matches(".current") ? null : this.shortcut(event));
      if (!act) return;
      event.preventDefault();
      if (!event.repeat || event.key.startsWith("Arrow")) act();
    });
    this.stage.onpointerdown = (event) => this.press(event);
    this.stage.onpointermove = (event) => this.move(event);
    this.stage.onpointerup = this.stage.onpointercancel = (event) => this.release(event);
    this.stage.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(1.5 ** Math.max(-1, Math.min(1, -event.deltaY / 50)), event);
    };
  }

  get size() { return [this.image.naturalWidth, this.image.naturalHeight] }
  get isReady() { return !this.locked && this.image.naturalWidth > 0 }
  // Of the image, in one of the screen's.
  get pixels() { return this.size[0] / this.image.getBoundingClientRect().width }
  get boxes() { return JSON.parse(this.input.value || "[]") }
  colour(pen) { return this.constructor.COLOURS.at(pen % 8) }
  penOf(box) { return Math.max(0, this.pens.findIndex((pen) => pen.value === box[4])) }

  // While a pointer drags, `boxes` is what letting go would give.
  draw(boxes = this.boxes) {
    const { translate, say } = annotateLanguage, [width, height] = this.size;
    if (!width) return;
    this.style.setProperty("--ratio", width / height);
    if (!boxes[this.chosen] || this.locked) this.chosen = -1;
    for (const extra of this.shapes.splice(boxes.length)) extra.remove();
    boxes.forEach((box, i) => {
      const shape = this.shapes[i] ??= this.newShape(i), [left, top, right, bottom] = box, pen = this.penOf(box);
      const label = shape.firstChild.textContent = this.pens[pen].firstChild.textContent;
      shape.style.cssText = `left:${100 * left / width}%;top:${100 * top / height}%;width:${100 * (right - left) / width}%;height:${100 * (bottom - top) / height}%;--ink:${this.colour(pen)}`;
      shape.classList.toggle("high", top < height / 12);
      shape.ariaLabel = translate("{label}: from {left}, {top} to {right}, {bottom}", { label, left, top, right, bottom });
      shape.ariaPressed = i === this.chosen;
    });
    if (this.chosen >= 0) this.pen = this.penOf(boxes[this.chosen]);
    this.pens.forEach((pen, i) => { pen.ariaPressed = i === this.pen });
    const { x, z, n } = this.tools;
    [x.ariaDisabled, z.ariaDisabled, n.ariaDisabled, n.ariaPressed] = [this.chosen < 0, !this.past.length, boxes.length > 0, this.input.value === "[]"];
    const count = translate("Boxes: {number}", { number: this.boxes.length });
    if (count !== this.count.textContent) say(this.count, count);
  }

  newShape(i) {
    const shape = Object.assign(document.createElement("button"), { type: "button", className: "box", innerHTML: "<bdi></bdi>" });
    shape.onfocus = shape.onclick = () => this.choose(i);
    return this.sheet.appendChild(shape);
  }

  refocus() { (this.shapes[this.chosen] ?? this.stage).focus({ preventScroll: true }) }

  choose(i) {
    this.chosen = i;
    this.draw();
  }

  // Deleting the last box leaves no answer: "nothing" is said on purpose. A run of the same key is undone at once.
  change(boxes, chosen, run) {
    const text = typeof boxes === "string" ? boxes : boxes.length ? JSON.stringify(boxes) : "";
    if (!this.isReady || text === this.input.value || this.boxes.length >= this.constructor.MOST_BOXES && boxes.length > this.boxes.length) return this.draw();
    if (!run || run !== this.run) this.past.push([this.input.value, this.chosen]);
    Object.assign(this, { chosen, run });
    this.set(text);
    this.refocus();
  }

  undo() {
    if (!this.past.length) return;
    const [text, chosen] = this.past.pop();
    Object.assign(this, { chosen, run: null });
    this.set(text);
    this.refocus();
  }

  nothing() {
    if (this.boxes.length) return;
    this.change(this.input.value ? "" : "[]", -1);
    if (this.input.value) this.moveOn();
  }

  label(pen) {
    this.pen = pen;
    if (this.chosen < 0) return this.draw();
    this.change(this.boxes.with(this.chosen, this.boxes[this.chosen].with(4, this.pens[pen].value)), this.chosen);
  }

  // In the middle of what is in view, and not on top of the last one that was left there.
  addBox() {
    const { x, y, width, height } = this.stage.getBoundingClientRect(), { boxes } = this;
    const corner = (side, shift) => this.point({ x: x + width / 2 + side * Math.min(width, height) / 8 + shift, y: y + height / 2 + side * Math.min(width, height) / 8 + shift });
    const places = [0, 12, 24, 36].map((shift) => [...corner(-1, shift), ...corner(1, shift)]);
    const edges = places.find((place) => !boxes.some((box) => place.every((edge, i) => edge === box[i])));
    if (edges && edges[0] < edges[2] && edges[1] < edges[3]) this.change([...boxes, [...edges, this.pens[this.pen].value]], boxes.length);
  }

  // The image's pixel at a place on the screen, or the nearest one.
  point({ x, y }) {
    const { left, top } = this.image.getBoundingClientRect();
    return [x - left, y - top].map((offset, axis) => Math.max(0, Math.min(Math.round(offset * this.pixels), this.size[axis])));
  }

  // Shifts the edges that are `held`. The box stays in the image, and keeps an area.
  shifted(box, held, by) {
    const next = [...box];
    for (const low of [0, 1]) {
      const high = low + 2, span = box[high] - box[low] - 1;
      const least = held[low] ? -box[low] : -span, most = held[high] ? this.size[low] - box[high] : span;
      for (const edge of [low, high]) if (held[edge]) next[edge] += Math.max(least, Math.min(by[low], most));
    }
    return next;
  }

  // Which edges of the selected box a drag from here would hold: all inside it, and none away from it.
  grip(event) {
    const box = this.boxes[this.chosen], at = this.point(event), reach = (event.pointerType === "touch" ? 20 : 8) * this.pixels;
    if (!box || !this.covers(box, at, reach)) return null;
    const held = [0, 1, 2, 3].map((edge) => (at[edge % 2] - box[edge]) * (edge < 2 ? 1 : -1) < Math.min(reach, (box[edge % 2 + 2] - box[edge % 2]) / 4));
    return held.includes(true) ? held : held.map(() => true);
  }

  covers(box, at, reach) { return at.every((place, axis) => box[axis] - reach <= place && place <= box[axis + 2] + reach) }

  press(event) {
    const isOnScrollbar = event.target === this.stage && (event.offsetX >= this.stage.clientWidth || event.offsetY >= this.stage.clientHeight);
    if (!this.isReady || event.button || isOnScrollbar) return;
    if (event.isPrimary) this.pointers.clear();
    this.stage.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
    // A second finger means zooming, so what the first began is dropped.
    this.drag = this.pointers.size > 1 ? null : { start: event, from: this.point(event), held: this.grip(event) };
    this.draw();
  }

  move(event) {
    const last = this.pointers.get(event.pointerId), { drag, boxes } = this;
    if (!last) {
      const sides = this.grip(event)?.map((isHeld, edge) => (isHeld ? "wnes"[edge] : ""));
      return this.style.setProperty("--cursor", !sides ? "crosshair" : sides.every(Boolean) ? "move" : `${sides[1]}${sides[3]}${sides[0]}${sides[2]}-resize`);
    }
    this.pointers.set(event.pointerId, event);
    const gap = (one, other) => Math.hypot(one.x - other.x, one.y - other.y) || 1;
    const other = [...this.pointers.values()].find((each) => each !== event);
    if (other) {
      const middle = ({ x, y }) => ({ x: (x + other.x) / 2, y: (y + other.y) / 2 });
      this.zoom(gap(event, other) / gap(last, other), middle(last), middle(event));
    }
    // A click may tremble.
    if (!drag || (!drag.boxes && gap(event, drag.start) < (event.pointerType === "touch" ? 8 : 4))) return;
    const { from, held } = drag, to = this.point(event);
    if (held) drag.boxes = boxes.with(this.chosen, this.shifted(boxes[this.chosen], held, [to[0] - from[0], to[1] - from[1]]));
    else {
      const box = [Math.min, Math.max].flatMap((end) => [end(from[0], to[0]), end(from[1], to[1])]);
      // A stroke, such as a try at scrolling, is no box.
      drag.boxes = Math.min(box[2] - box[0], box[3] - box[1]) < 3 * this.pixels ? boxes : [...boxes, [...box, this.pens[this.pen].value]];
      this.chosen = -1;
    }
    this.draw(drag.boxes);
  }

  release(event) {
    const { drag, boxes } = this;
    this.pointers.delete(event.pointerId);
    this.drag = null;
    if (!drag || event.type === "pointercancel") return this.draw();
    if (drag.boxes) return drag.boxes.length ? this.change(drag.boxes, this.chosen) : this.draw();
    // Clicks go through the boxes at that place, the smallest first.
    const area = (i) => (boxes[i][2] - boxes[i][0]) * (boxes[i][3] - boxes[i][1]);
    const under = [...boxes.keys()].filter((i) => this.covers(boxes[i], drag.from, 6 * this.pixels)).sort((a, b) => area(a) - area(b));
    this.choose(under[under.indexOf(this.chosen) + 1] ?? -1);
    this.refocus();
  }

  // What was at `from` on the screen ends up at `to`. By default that is the selected box, or the middle.
  zoom(factor, from, to = from) {
    const middle = (part) => { const { x, y, width, height } = part.getBoundingClientRect(); return { x: x + width / 2, y: y + height / 2 } };
    if (!from) [from, to] = [middle(this.shapes[this.chosen] ?? this.stage), middle(this.stage)];
    const before = this.image.getBoundingClientRect();
    this.scale = Math.max(1, Math.min(this.scale * factor, 16));
    this.style.setProperty("--zoom", this.scale);
    this.stage.classList.toggle("zoomed", this.scale > 1.001);
    const after = this.image.getBoundingClientRect(), grown = after.width / before.width;
    this.stage.scrollBy(after.x + (from.x - before.x) * grown - to.x, after.y + (from.y - before.y) * grown - to.y);
  }

  // Keys that are the page's, unless a box is selected or the image is enlarged.
  editingKey({ key, target, shiftKey, altKey, ctrlKey, metaKey }) {
    if (!this.isReady) return;
    if (this.drag) return () => { if (key === "Escape") { this.drag = null; this.draw() } };
    if ((ctrlKey || metaKey) && !shiftKey && key.toLowerCase() === "z") return () => this.undo();
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key], { chosen, boxes } = this;
    if (chosen < 0) return way && this.scale > 1.001 ? () => this.stage.scrollBy(way[0] * 60, way[1] * 60) : null;
    if (key === "Delete" || key === "Backspace") return () => this.tools.x.click();
    if (key === "Escape" || (key === "Enter" && !target.matches(".tool"))) return () => { this.choose(-1); this.refocus() };
    if (way) return () => {
      const step = altKey ? 1 : Math.ceil(8 * this.pixels);
      this.change(boxes.with(chosen, this.shifted(boxes[chosen], [!shiftKey, !shiftKey, true, true], way.map((sign) => sign * step))), chosen, `${chosen} ${shiftKey}`);
      this.shapes[chosen].scrollIntoView({ block: "nearest", inline: "nearest" });
    };
  }

  shortcut({ key, code, target, ctrlKey, metaKey, altKey }) {
    if (!this.isReady || ctrlKey || metaKey || altKey) return;
    if (key === "Enter") return !target.matches?.(".tool, summary, a, [type=submit]") && (() => this.moveOn());
    // On other layouts a key's place counts.
    const name = /^[\w+=-]$/.test(key) ? key.toLowerCase().replace("=", "+") : code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase();
    const button = this.tools[name] ?? this.pens[name - 1];
    return button && (() => { this.refocus(); button.click() });
  }
}).define("annotate-boxes");
