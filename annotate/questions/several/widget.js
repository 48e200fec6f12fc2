(class extends AnswerWidget {
  setUp() {
    const { translate, say } = annotateLanguage, codes = "123456789abcdefghijklmnopqrstuvwxyz";
    const make = (tag, settings) => Object.assign(document.createElement(tag), settings);
    this.boxes = [...this.querySelectorAll("label:not(.none) input")];
    this.none = this.querySelector(".none input");
    this.rule = this.querySelector(".hint span");
    const fewest = this.fewest = Number(this.dataset.min), most = this.most = Number(this.dataset.max);
    const isOpen = most === this.boxes.length;
    let rule = isOpen ? translate("Choose all that apply.") : translate("Choose up to {most}.", { most });
    if (fewest > 1) rule = isOpen ? translate("Choose at least {number}.", { number: fewest }) : translate("Choose {fewest} to {most}.", { fewest, most });
    if (fewest === most) rule = translate("Choose {number}.", { number: most });
    say(this.rule, rule).parentNode.dir = annotateLanguage.direction;

    this.input.picks = () => this.ticked ?? [];
    for (const box of this.boxes) box.oninput = () => {
      const keys = this.boxes.filter((each) => each.checked).map((each) => each.value);
      this.set(keys.length ? JSON.stringify(keys) : "");
    };
    if (this.none) this.none.oninput = () => {
      this.set(this.none.checked ? "[]" : "");
      if (this.none.checked) this.moveOn();
    };

    // Practice has no shortcuts.
    this.byCode = new Map();
    if (this.getRootNode() !== document) return;
    this.boxes.slice(0, codes.length).forEach((box, i) => this.byCode.set(codes[i], box));
    if (this.none) this.byCode.set("0", this.none);
    for (const [code, box] of this.byCode) box.after(make("kbd", { textContent: code, ariaHidden: true }));
    this.rule.after(make("span", { className: "onward", ariaHidden: true }));
    this.rule.nextSibling.append(make("kbd", { textContent: "Enter" }), " ", say(make("span"), translate("Next")));
  }

  // Null without an answer. A draft may hold anything.
  get ticked() {
    try {
      const keys = JSON.parse(this.input.value);
      return Array.isArray(keys) ? keys : null;
    } catch { return null }
  }

  draw() {
    const { translate } = annotateLanguage, keys = this.ticked;
    for (const box of this.boxes) box.checked = Boolean(keys?.includes(box.value));
    if (this.none) this.none.checked = keys?.length === 0;
    const isOver = keys?.length > this.most, isUnder = keys?.length < this.fewest;
    this.rule.classList.toggle("over", isOver);
    if (isOver) this.problem(translate("Choose at most {number}.", { number: this.most }));
    else this.problem(isUnder ? translate("Choose at least {number}.", { number: this.fewest }) : "");
  }

  shortcut({ key, code, target }) {
    // Without a valid answer, Enter is the page's, which says what is lacking.
    if (key === "Enter") return this.input.validity.valid && !target.matches?.("summary, a, button, audio, video") && (() => this.moveOn());
    // Some layouts need Shift for digits, or have no Latin letters, so the key's place counts too.
    const box = this.byCode.get(/^[\da-z]$/i.test(key) ? key.toLowerCase() : code.match(/^(?:Digit|Key)(.)$/)?.[1].toLowerCase());
    return box && (() => box.click());
  }
}).define("annotate-several");
