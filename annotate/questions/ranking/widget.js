(class extends ComparisonWidget {
  build() {
    const { translate, say } = annotateLanguage;
    this.list = this.add(this, "ol", "ranks");
    this.rows = new Map();
    for (const place of this.order) {
      const row = this.add(this.list, "li", "row"), candidate = this.spoken(place);
      this.add(row, "span", "grip").ariaHidden = true;
      this.nameIn(row, place);
      for (const [step, textContent, ariaLabel] of [[-1, "↑", translate("Move {candidate} up", { candidate })], [1, "↓", translate("Move {candidate} down", { candidate })]]) {
        Object.assign(this.button(row, () => this.move(place, this.ranking.indexOf(place) + step)), { textContent, ariaLabel });
      }
      row.onpointerdown = (event) => this.grab(event, place);
      this.rows.set(place, row);
    }
    // The order that was drawn is no answer until the worker changes it or keeps it.
    this.keep = say(this.button(this.add(this, "div", "tools"), () => { this.give(this.ranking); this.moveOn() }), translate("Keep this order"));
    this.status = Object.assign(this.add(this, "p", "unseen"), { role: "status" });
    this.typed = [];
    this.step.addEventListener("focusout", ({ relatedTarget }) => { if (relatedTarget && !this.step.contains(relatedTarget)) this.typed = [] });
    return translate("Drag them, use the arrows, or type their letters in order.");
  }

  get ranking() { return this.answer || this.order }

  draw() {
    const focused = this.list.querySelector(":focus");
    this.list.append(...this.ranking.map((place) => this.rows.get(place)));
    focused?.focus({ preventScroll: true });
    this.list.classList.toggle("ranked", Boolean(this.answer));
    this.keep.ariaPressed = Boolean(this.answer);
  }

  move(place, index, typed = []) {
    if (index < 0 || index >= this.order.length) return;
    const ranking = this.ranking.filter((other) => other !== place);
    ranking.splice(index, 0, place);
    this.typed = typed;
    this.give(ranking);
    this.status.textContent = ranking.map((each) => this.spoken(each)).join(", ");
  }

  // A letter that comes again starts the order anew.
  type(place) {
    const typed = this.typed.includes(place) ? [place] : [...this.typed, place];
    this.move(place, typed.length - 1, typed);
    if (typed.length === this.order.length) this.moveOn();
  }

  // A finger drags only by the grip, and scrolls the page anywhere else.
  grab({ target, button, pointerId, pointerType }, place) {
    if (this.locked || button || target.closest(".tool") || (pointerType === "touch" && !target.matches(".grip"))) return;
    const { list } = this, held = this.rows.get(place);
    list.setPointerCapture(pointerId);
    held.classList.add("held");
    list.onpointermove = ({ y }) => {
      const isAbove = ({ top, bottom }) => (top + bottom) / 2 < y;
      const index = [...list.children].filter((row) => row !== held && isAbove(row.getBoundingClientRect())).length;
      if (index !== this.ranking.indexOf(place)) this.move(place, index);
    };
    list.onpointerup = list.onpointercancel = () => {
      list.onpointermove = null;
      held.classList.remove("held");
    };
  }
}).define("annotate-ranking");
