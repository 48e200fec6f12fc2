(class extends AnswerWidget {
  setUp() {
    const { min, max } = this.dataset;
    this.slider = this.querySelector("[type=range]");
    this.style.setProperty("--digits", Math.max(min.length, max.length) + Number(this.dataset.decimals) + 1);
    this.input.addEventListener("blur", () => this.draw());
    this.addEventListener("keydown", (event) => {
      if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
      const typed = event.target === this.slider && this.shortcut(event);
      if (!typed && event.key !== "Enter") return;
      event.preventDefault();
      if (typed) typed();
      else if (this.input.validity.customError) this.classList.add("refused");
      else if (!event.repeat) this.moveOn();
    });
    if (this.slider) this.setUpSlider(this.slider.parentNode);
  }

  // Browsers differ on whether a tap on the track moves the thumb, and on whether a scroll does.
  setUpSlider(track) {
    const { min, max, step } = this.dataset, steps = Math.round((max - min) / step);
    track.style.setProperty("--ticks", steps > 20 ? 1 : steps);
    let start, isDragging;
    const slide = ({ x }) => {
      const { left, width } = track.getBoundingClientRect(), share = (x - left - 12) / (width - 24);
      this.slider.value = Number(min) + (max - min) * (this.dir === "rtl" ? 1 - share : share);
      take();
    };
    const take = () => this.set(this.onStep(this.slider.valueAsNumber).replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, ""));
    this.slider.oninput = take;
    track.onpointerdown = (event) => {
      if (this.locked || event.button) return;
      event.preventDefault();
      track.setPointerCapture(event.pointerId);
      [start, isDragging] = [event, event.pointerType === "mouse"];
      if (isDragging) slide(event);
    };
    track.onpointermove = (event) => {
      if (start && (isDragging ||= Math.abs(event.x - start.x) > 8 + Math.abs(event.y - start.y))) slide(event);
    };
    track.onpointerup = (event) => {
      if (!start) return;
      slide(event);
      this.slider.focus({ preventScroll: true });
    };
    track.onlostpointercapture = () => { start = null };
  }

  onStep(value) {
    const { min, step, decimals } = this.dataset;
    return (Number(min) + Math.round((value - min) / step) * step).toFixed(decimals).replace(/^-(?=[0.]+$)/, "");
  }

  get rule() {
    const { translate } = annotateLanguage, { min, max } = this.dataset;
    // Isolated, so that a minus sign stays before its digits in Arabic.
    const [low, high] = [min, max].map((end) => (annotateLanguage.direction === "rtl" ? `\u2066${end}\u2069` : end));
    if (min && max) return translate("Enter a number from {low} to {high}.", { low, high });
    if (min) return translate("Enter a number, {low} or more.", { low });
    return max ? translate("Enter a number, {high} or less.", { high }) : translate("Enter a number.");
  }

  // Returns the number and what is wrong with it. The server reads all that this lets through.
  read() {
    const { translate } = annotateLanguage, { min, max, step } = this.dataset;
    const text = this.input.value.replace(/^[ \u00a0\u3000]+|[ \u00a0\u3000]+$/g, "")
      .replace(/[\u0660-\u0669\u06f0-\u06f9\uff10-\uff19]/g, (digit) => digit.charCodeAt() % 16)
      .replace(/[\u0966-\u096f]/g, (digit) => digit.charCodeAt() - 0x966)
      .replace(/[−\uff0d]/, "-").replace(/[\uff0e\u066b]/, ".").replace("\uff0c", ",");
    if (/^[-+]?(?!0+,)\d{1,3}(,\d{3})+(\.\d*)?$/.test(text)) {
      return [NaN, translate("Leave out the separator for thousands, and use a point for decimals.")];
    }
    const value = /^[-+]?\d{0,15}([.,]\d*)?$/.test(text) ? parseFloat(text.replace(",", ".")) : NaN;
    if (!(value >= (min || -Infinity) && value <= (max || Infinity))) return [NaN, this.rule];
    const isOffStep = step && Number(this.onStep(value)) !== value;
    return [value, isOffStep ? translate("Use steps of {step}.", { step }) : ""];
  }

  draw() {
    const [value, problem] = this.input.value ? this.read() : [NaN, ""];
    // "-" and "1" are on the way to -5 and 15, so nothing is called wrong while it is typed.
    this.classList.toggle("refused", Boolean(problem) && !this.input.matches(":focus"));
    this.input.ariaInvalid = Boolean(problem);
    this.problem(problem);
    const hint = this.querySelector(".hint"), words = problem || (this.slider ? "" : this.rule);
    if (this.words !== words) annotateLanguage.say(hint, this.words = words);
    if (!this.slider) return;
    const isUnset = Number.isNaN(value);
    this.slider.parentNode.classList.toggle("unset", isUnset);
    this.slider.value = isUnset ? "" : value;
    this.slider.ariaValueText = isUnset ? annotateLanguage.translate("Not answered") : null;
  }

  shortcut({ key }) {
    if (!/^[-\d.,]$/.test(key)) return;
    return () => {
      this.input.focus();
      this.set(key);
    };
  }
}).define("annotate-number");
