window.ComparisonWidget ??= class extends AnswerWidget {
  setUp() {
    const deck = this.querySelector(".cards"), cards = [...deck.children];
    this.position = this.input.name.match(/\d*$/)[0];
    // Examples and practice keep the stored order, so that their reasons can say "A".
    this.isShuffled = this.position && !this.closest("dialog");
    const draws = new Map(cards.map((card, i) => [card, this.isShuffled ? this.lot(i) : i]));
    cards.sort((a, b) => draws.get(a) - draws.get(b));
    this.order = cards.map((card) => card.dataset.place);
    this.cards = new Map(cards.map((card) => [card.dataset.place, card]));
    this.texts = new Map(cards.map((card) => [card.dataset.place, card.querySelector(".field")?.textContent.trim() ?? ""]));
    // A few plain words are shown on the controls themselves.
    this.isBrief = [...this.texts.values()].every((text) => /^.{1,80}$/.test(text)) && !deck.querySelector(".field :not(div, p, bdi), .turn");
    const earlier = [...this.closest(".item, .exercise, .example")?.querySelectorAll(".comparison") ?? []];
    deck.hidden = this.isBrief || earlier.some((other) => other.order && other !== this && other.isAlwaysShown && `${other.order}` === `${this.order}`);
    this.isAlwaysShown = !this.closest(".question[hidden]");
    for (const [place, card] of this.cards) {
      Object.assign(card, { role: "group", ariaLabel: this.letter(place) });
      card.prepend(this.add(card, "b", "letter", this.letter(place)));
      deck.append(card);
    }
    if (this.position) this.arrangeQuestions();
    const hint = this.build();
    annotateLanguage.say(this.add(this, "p", "hint"), hint);
    if ("optional" in this.input.dataset) {
      annotateLanguage.say(this.button(this.add(this, "div", "tools"), () => this.set("")), annotateLanguage.translate("Clear"));
    }
    this.closest("dialog .question")?.addEventListener("keydown", (event) => {
      const act = !event.ctrlKey && !event.metaKey && !event.altKey && this.shortcut(event);
      if (act) event.preventDefault();
      if (act && !event.repeat) act();
    });
  }

  // A hash of the assignment and the item: a reload, and each question on the item, draw alike.
  lot(index) {
    let hash = 0;
    for (const character of `${new URLSearchParams(location.search).get("assignmentId")} ${this.position} ${index}.`) {
      hash = Math.imul(hash ^ character.codePointAt(0), 0x85ebca6b);
      hash = Math.imul(hash ^ hash >>> 15, 0xc2b2ae35);
      hash ^= hash >>> 16;
    }
    return hash;
  }

  // The questions about single candidates follow the order of the cards, under their letters.
  arrangeQuestions() {
    const marks = [...this.input.form.querySelectorAll(`.about[data-item="${this.position}"]`)].filter((mark) => this.cards.has(mark.dataset.place));
    for (const mark of marks) {
      mark.textContent = this.letter(mark.dataset.place);
      mark.closest(".question")?.querySelector("legend")?.prepend(mark, " ");
    }
    for (const name of new Set(marks.map((mark) => mark.dataset.question))) {
      const own = marks.filter((mark) => mark.dataset.question === name).sort((a, b) => a.textContent > b.textContent ? 1 : -1);
      const steps = own.map((mark) => mark.closest(".question"));
      if (!steps.includes(null)) steps[0].after(...steps.slice(1));
    }
  }

  letter(place) { return String.fromCharCode(65 + this.order.indexOf(place)) }

  add(parent, tag, className, textContent = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
  }

  button(parent, act) {
    return Object.assign(this.add(parent, "button", "tool"), { type: "button", onclick: () => this.locked || act() });
  }

  // A candidate's letter, with its words, its opening words or a small picture.
  nameIn(parent, place) {
    const name = this.add(parent, "span", "name"), image = this.cards.get(place).querySelector(".picture");
    this.add(name, "b", "letter", this.letter(place));
    const text = this.texts.get(place).slice(0, 200);
    if (this.isBrief) this.add(name, "bdi", "", text);
    else if (image) Object.assign(this.add(name, "img", ""), { referrerPolicy: "no-referrer", src: image.src, alt: "", draggable: false }).dataset.noZoom = "";
    else if (!this.cards.get(place).querySelector(".turn")) this.add(name, "bdi", "opening", text).ariaHidden = true;
  }

  spoken(place) { return this.isBrief ? `${this.letter(place)} ${this.texts.get(place)}` : this.letter(place) }

  get answer() {
    const text = this.input.value;
    try {
      const value = JSON.parse(text);
      return typeof value === "object" ? value.answer ?? value : text;
    } catch { return text }
  }

  give(answer) {
    if (this.isShuffled) this.set(JSON.stringify({ order: this.order, answer }));
    else this.set(typeof answer === "string" ? answer : JSON.stringify(answer));
  }

  shortcut({ key, code, target }) {
    if (this.locked) return;
    if (key === "Enter") return this.input.value && this.input.validity.valid && !target.matches?.("button, a, summary, audio, video") && (() => this.moveOn());
    // A keyboard of another script has the Latin letters in their usual places.
    const letter = /^[ -~]$/.test(key) ? key.toUpperCase() : code?.match(/^Key(.)/)?.[1];
    const place = this.order.find((each) => this.letter(each) === letter);
    if (place) return () => this.type(place);
  }
};
