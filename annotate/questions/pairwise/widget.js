(class extends ComparisonWidget {
  build() {
    const { translate, say } = annotateLanguage, sides = this.add(this, "div", "sides"), [first, second] = this.order;
    this.buttons = new Map();
    for (const answer of "ties" in this.dataset ? [first, "tie", second] : this.order) {
      const button = this.button(sides, () => this.type(answer));
      this.buttons.set(answer, button);
      if (answer === "tie") {
        say(this.add(button, "span", "tie"), translate("About the same"));
        this.add(button, "kbd", "", "=").ariaHidden = true;
      } else if (this.isBrief) this.nameIn(button, answer);
      else this.add(button, "b", "letter", this.letter(answer));
    }
    this.input.picks = () => [this.answer];
    return translate("You can also type its letter.");
  }

  draw() {
    for (const [answer, button] of this.buttons) button.ariaPressed = answer === this.answer;
    for (const [place, card] of this.cards) card.classList.toggle("chosen", place === this.answer);
  }

  type(answer) {
    this.give(answer);
    this.moveOn();
  }

  shortcut(event) {
    return event.key === "=" && this.buttons.has("tie") && !this.locked ? () => this.type("tie") : super.shortcut(event);
  }
}).define("annotate-pairwise");
