(class extends ComparisonWidget {
  build() {
    const { translate, say } = annotateLanguage, own = JSON.parse(this.dataset.ends ?? "null");
    const [best, worst] = own ?? [translate("Best"), translate("Worst")];
    this.buttons = [];
    for (const place of this.order) {
      const row = this.add(this, "div", "row");
      this.nameIn(row, place);
      for (const [end, text] of Object.entries({ best, worst })) {
        const button = this.button(row, () => this.choose(end, place));
        if (own) this.add(button, "bdi", "", text);
        else say(button, text);
        button.ariaLabel = `${text}: ${this.spoken(place)}`;
        button.classList.add(end);
        this.buttons.push([button, end, place]);
      }
    }
    return translate("You can also type two letters: first for “{best}”, then for “{worst}”.", { best, worst });
  }

  draw() {
    const ends = this.answer || {};
    for (const [button, end, place] of this.buttons) button.ariaPressed = ends[end] === place;
    this.problem(!ends.best === !ends.worst ? "" : annotateLanguage.translate("Choose one in each column."));
  }

  // A candidate that takes one end gives up the other.
  choose(end, place, ends = this.answer || {}) {
    const kept = (name) => (name === end ? place : ends[name] === place ? undefined : ends[name]);
    const best = kept("best"), worst = kept("worst");
    this.give({ best, worst });
    if (best && worst) this.moveOn();
  }

  type(place) {
    const { best, worst } = this.answer || {};
    if (best && worst) this.choose("best", place, {});
    else if (place !== best) this.choose(best ? "worst" : "best", place);
  }
}).define("annotate-best-worst");
