(class extends AnswerWidget {
  setUp() {
    const { translate, say } = annotateLanguage;
    const make = (tag, settings) => Object.assign(document.createElement(tag), settings);
    const keyed = (button, key) => key && button.append(make("kbd", { textContent: key, ariaHidden: true }));
    const text = this.text = this.querySelector(".passage");
    this.pens = [...this.querySelectorAll(".pen")];
    this.keys = [..."123456789abcdefghijklmnopqrstuvwxyz"].slice(0, this.pens.length);
    this.pens.forEach((pen, i) => {
      pen.style.setProperty("--hue", pen.hue = (215 + 137 * i) % 360);
      pen.onclick = () => this.choose(pen);
      keyed(pen, this.keys[i]);
    });

    // Gaps and units alternate. Each piece learns its offsets from the server's lengths.
    this.units = [...text.children];
    const gapAfter = (node) => {
      const gap = make("span");
      if (node.nextSibling?.nodeType === Node.TEXT_NODE) gap.append(node.nextSibling);
      node.after(gap);
      return gap;
    };
    this.pieces = this.units.flatMap((unit) => [unit, gapAfter(unit)]);
    let [offset, ...lengths] = text.dataset.lengths.split(" ").map(Number);
    this.pieces.forEach((piece, i) => Object.assign(piece, { from: offset, to: offset += lengths[i] }));

    const tools = make("div", { className: "tools" }), hint = make("p", { className: "hint" });
    const tool = (words, onclick, name = "") => {
      const button = tools.appendChild(make("button", { type: "button", className: `tool ${name}`, onclick }));
      say(button.appendChild(make("span")), words);
      return button;
    };
    keyed(this.nothing = tool(translate("Nothing to mark"), () => this.markNothing()), "0");
    this.undo = tool(translate("Undo"), () => this.history.length && this.set(this.history.pop()));
    if (this.getRootNode() === document) tool(translate("Next"), () => this.moveOn(), "done");
    say(hint, matchMedia("(hover: none)").matches
      ? translate("Choose a label, then tap the first and the last word.")
      : translate("Choose a label, then click or drag over words. Or select with the arrows and Shift, and press a label’s key."));
    this.status = make("span", { className: "unseen", ariaLive: "polite" });
    this.append(hint, tools, this.status);
    this.history = [];
    this.input.form?.addEventListener("reset", () => { this.history = []; this.select() });
    // Also on a touch screen, where the text brings up no keyboard.
    for (const each of [this.input, this.step]) each.addEventListener("focus", () => text.focus({ preventScroll: true }));
    this.choose(this.pens[0]);

    const unitAt = ({ x, y }) => this.units.indexOf(this.getRootNode().elementFromPoint(x, y));
    let drag;
    text.onpointerdown = (event) => {
      const at = unitAt(event);
      if (this.locked || event.button || at < 0) return;
      // A finger marks with two taps. Shift and a click go on from the last span's start.
      const first = this.anchor ?? (event.shiftKey ? this.began : null);
      drag = { first: first ?? at, last: at, waits: first == null && event.pointerType === "touch", replaced: event.shiftKey && this.latest };
      text.setPointerCapture(event.pointerId);
      this.paint(drag.first, at);
    };
    text.onpointermove = (event) => {
      const at = drag ? unitAt(event) : -1;
      if (at >= 0) this.paint(drag.first, drag.last = at);
    };
    text.onpointercancel = () => { drag = null; this.paint(this.anchor, this.anchor) };
    text.onpointerup = () => {
      if (!drag) return;
      const { first, last, waits, replaced } = drag;
      drag = null;
      this.select();
      if (waits && first === last) this.paint(first, this.anchor = first);
      else this.mark(first, last, replaced);
    };
    text.onkeydown = (event) => {
      const act = !this.locked && !event.altKey && this.keyInText(event);
      if (!act) return;
      event.preventDefault();
      act();
    };
  }

  get spans() {
    try { return [...JSON.parse(this.input.value)] } catch { return [] }
  }

  change(text) {
    if (text === this.input.value) return;
    this.history.push(this.input.value);
    this.set(text);
  }

  // Removing the last span leaves no answer: "nothing" is said only with its button.
  keep(spans) {
    this.change(spans.length ? JSON.stringify(spans.sort((a, b) => a[0] - b[0] || a[1] - b[1])) : "");
  }

  unmark(span) { this.keep(this.spans.filter((other) => `${other}` !== `${span}`)) }

  markNothing() {
    this.select();
    this.change(this.input.value === "[]" ? "" : "[]");
    if (this.input.value) this.moveOn();
  }

  choose(pen) {
    this.pen = pen;
    this.text.style.setProperty("--hue", pen.hue);
    for (const each of this.pens) each.ariaPressed = each === pen;
  }

  // The same span again is taken back. Unless spans may overlap, a new one replaces those it meets.
  mark(first, last, replaced) {
    const from = this.units[Math.min(first, last)].from, to = this.units[Math.max(first, last)].to;
    const span = [from, to, this.pen.value], spans = this.spans;
    const stays = (other) => "overlaps" in this.dataset ? `${other}` !== `${replaced}` : other[1] <= from || to <= other[0];
    if (spans.some((other) => `${other}` === `${span}`)) this.unmark(span);
    else this.keep([...spans.filter(stays), span]);
    [this.began, this.latest] = [first, span];
    this.announce(first, last);
  }

  // The keyboard's selection, from `base` to `cursor`. With neither, nothing is selected.
  select(base, cursor) {
    Object.assign(this, { base, cursor, anchor: null });
    this.paint(base, cursor);
  }

  paint(first, last) {
    const low = 2 * Math.min(first ?? NaN, last), high = 2 * Math.max(first ?? NaN, last);
    this.pieces.forEach((piece, i) => {
      piece.classList.toggle("picked", low <= i && i <= high && (low < high || this.cursor == null));
      piece.classList.toggle("cursor", piece === this.units[this.cursor]);
      piece.classList.toggle("anchor", piece === this.units[this.anchor]);
    });
  }

  spansAt(piece) { return this.spans.filter(([from, to]) => from <= piece.from && piece.to <= to) }

  penOf(span) { return this.pens.find((pen) => pen.value === span[2]) ?? this.pens[0] }

  announce(first, last) {
    const words = this.pieces.slice(2 * Math.min(first, last), 2 * Math.max(first, last) + 1);
    const labels = this.spansAt(this.units[last]).map((span) => this.penOf(span).firstChild.textContent);
    this.status.textContent = [words.map((piece) => piece.textContent).join(""), ...labels].join(", ");
  }

  // The unit on the next line up (-1) or down (1) that is nearest the cursor.
  across(way) {
    const boxes = this.units.map((unit) => unit.getBoundingClientRect()), here = boxes[this.cursor];
    const far = ({ x, y }) => (y - here.y) * way > here.height / 2 ? Math.round(Math.abs(y - here.y) / here.height) * 1e4 + Math.abs(x - here.x) : 1e9;
    return boxes.reduce((best, box, i) => far(box) < far(boxes[best]) ? i : best, this.cursor);
  }

  keyInText(event) {
    const { key, shiftKey, ctrlKey, metaKey, repeat } = event;
    if (ctrlKey || metaKey) return key.toLowerCase() === "z" && (() => this.undo.click());
    if (key === "Enter") return () => repeat || this.moveOn();
    const { cursor } = this, forward = this.text.dir === "rtl" ? -1 : 1, isIdle = cursor == null;
    const to = {
      ArrowRight: () => (cursor ?? -1) + forward,
      ArrowLeft: () => (cursor ?? -1) - forward,
      ArrowDown: () => isIdle ? 0 : this.across(1),
      ArrowUp: () => isIdle ? 0 : this.across(-1),
      Home: () => 0,
      End: () => this.units.length - 1,
    }[key]?.();
    // Past either end of the text, the arrows are the page's again.
    if (this.units[to]) return () => {
      this.select(shiftKey ? this.base ?? to : to, to);
      this.units[to].scrollIntoView({ block: "nearest" });
      this.announce(this.base, to);
    };
    if (to != null && shiftKey) return () => {};
    if (key === "Escape" && (this.anchor ?? cursor) != null) return () => this.select();
    if (!isIdle && ["Backspace", "Delete"].includes(key)) return () => {
      for (const span of this.spansAt(this.units[cursor]).slice(-1)) this.unmark(span);
      this.announce(cursor, cursor);
    };
    const act = key === " " && !isIdle ? () => this.markSelection() : this.shortcut(event);
    return act && (() => repeat || act());
  }

  markSelection() {
    if (this.cursor == null) return;
    this.mark(this.base, this.cursor);
    this.select(this.cursor, this.cursor);
  }

  shortcut({ key, code }) {
    // Some layouts need Shift for digits, so the key's place counts too.
    const typed = code.match(/^Digit(\d)/)?.[1] ?? key.toLowerCase(), pen = this.pens[this.keys.indexOf(typed)];
    if (typed === "0") return () => this.markNothing();
    if (pen) return () => { this.choose(pen); if (this.text.matches(":focus")) this.markSelection() };
  }

  draw() {
    const { text, spans, locked } = this, ends = [];
    for (const badge of text.querySelectorAll("b")) badge.remove();
    for (const piece of this.pieces) piece.lines = [];
    // Each span is underlined on the first level that is free, so that overlapping ones show.
    for (const span of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
      const { hue, firstChild } = this.penOf(span), level = (ends.findIndex((end) => end <= span[0]) + 1 || ends.length + 1) - 1;
      const covered = this.pieces.filter((piece) => span[0] <= piece.from && piece.to <= span[1] && piece.from < span[1]);
      ends[level] = span[1];
      for (const piece of covered) {
        piece.lines.push(`linear-gradient(hsl(${hue} 70% 48%) 0 0) 0 calc(100% - ${level * 4}px)/100% 2.5px no-repeat`);
        piece.tint = `hsl(${hue} 85% 55% / .2)`;
      }
      const badge = Object.assign(document.createElement("b"), { textContent: firstChild.textContent, dir: "auto" });
      badge.style.setProperty("--hue", hue);
      // Not the click that ends a tap, under which this badge has just appeared.
      badge.onpointerdown = () => { badge.onclick = () => this.locked || this.unmark(span) };
      covered.at(-1)?.after(badge);
    }
    for (const piece of this.pieces) piece.style.background = piece.lines.length ? `${piece.lines} ${piece.tint}` : "";
    this.nothing.ariaPressed = this.input.value === "[]";
    this.undo.disabled = !this.history.length;
    if (locked) return;
    Object.assign(text, { tabIndex: 0, role: "textbox", ariaReadOnly: true, ariaMultiLine: true });
    text.ariaLabel = this.step.querySelector("legend")?.textContent || annotateLanguage.translate("Text to mark");
  }
}).define("annotate-spans");
