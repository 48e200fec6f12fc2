(class extends AnswerWidget {
  setUp() {
    this.counter = this.querySelector(".length");
    const item = this.closest(".item, .exercise");
    this.player = item?.querySelector("audio, video");
    this.querySelector(".play").hidden = !this.player;
    this.input.addEventListener("keydown", (event) => this.typed(event));
    this.input.addEventListener("blur", () => this.dropSpaces());
    // Whoever clicks on Play wants to type next.
    if (item?.querySelector("annotate-text") === this) {
      this.player?.addEventListener("play", () => this.player.matches(":hover") && !this.isTouch && this.input.focus());
    }
  }

  get isTouch() { return matchMedia("(pointer: coarse)").matches }

  // Spaces alone are no answer, so they must not hold up an optional question.
  dropSpaces() {
    if (this.input.value && !this.length) this.set("");
  }

  // As the server counts: code points, a line end as one, and no space at either end.
  get length() {
    const characters = [...this.input.value], isInk = (each) => /[^\p{White_Space}\x1c-\x1f]/u.test(each);
    const first = characters.findIndex(isInk);
    return first < 0 ? 0 : characters.findLastIndex(isInk) - first + 1;
  }

  draw() {
    const { translate, say } = annotateLanguage, { length } = this, min = Number(this.dataset.min), max = Number(this.dataset.max);
    let problem = "";
    if (this.input.value && length < min) problem = translate("Characters still needed: {count}", { count: min - length });
    if (length > max) problem = translate("Characters over the limit: {count}", { count: length - max });
    this.problem(problem);
    say(this.counter, problem || (length >= max * 0.8 ? translate("Characters left: {count}", { count: max - length }) : ""));
    this.counter.classList.toggle("over", length > max);
  }

  typed(event) {
    // These keys also end an input method's composition, which Safari reports only as 229.
    if (event.isComposing || event.keyCode === 229) return;
    // An on-screen keyboard has no Shift+Enter, so there Enter is a new line.
    const isNext = event.key === "Enter" && !event.shiftKey && !this.isTouch;
    const act = isNext ? () => this.next() : this.shortcut(event);
    if (!act) return;
    event.preventDefault();
    if (!event.repeat) act();
  }

  shortcut({ key }) {
    // The letter then lands in the box by itself.
    if (/^\p{L}$/u.test(key)) this.input.focus();
    if (key === "Escape" && this.player) return () => this.playOrPause();
  }

  playOrPause() {
    if (this.player.paused) return this.player.play().catch(() => {});
    this.player.pause();
    // So that the word which the pause cut is heard whole.
    this.player.currentTime = Math.max(0, this.player.currentTime - 1);
  }

  next() {
    this.dropSpaces();
    if (this.input.validity.customError) return this.input.reportValidity();
    this.player?.pause();
    if (this.getRootNode() === document) this.moveOn();
    else this.input.form.requestSubmit();
  }
}).define("annotate-text");
