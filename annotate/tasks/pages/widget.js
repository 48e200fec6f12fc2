// What a widget of several parts builds on. Its one form field, `.answer`, holds all its state,
// so a draft, an example and a reset each need only set that field.
window.AnswerWidget ??= class extends HTMLElement {
  // Once the page is parsed, or an element would start without its children.
  static define(tag) {
    addEventListener("DOMContentLoaded", () => customElements.get(tag) ?? customElements.define(tag, this));
  }

  connectedCallback() {
    if (this.input) return;
    this.input = this.querySelector(".answer");
    this.step = this.closest(".question") ?? this;
    for (const part of this.querySelectorAll("input:not(.answer), select")) part.toggleAttribute("data-annotate-part", true);
    this.setUp();
    this.input.addEventListener("input", () => this.draw());
    this.input.form?.addEventListener("reset", () => setTimeout(() => this.draw()));
    if (this.input.name && this.step !== this) this.step.shortcut = (event) => this.shortcut(event);
    this.draw();
  }

  setUp() {}

  // Returns what a key would do while this is the current question, or nothing.
  shortcut(event) {}

  get locked() { return this.input.matches(":disabled") }

  set(text) {
    this.input.value = text;
    for (const name of ["input", "change"]) this.input.dispatchEvent(new Event(name, { bubbles: true }));
  }

  // An answer with a problem cannot be submitted. "" clears it.
  problem(message) { this.input.setCustomValidity(message) }

  moveOn() { this.step.dispatchEvent(new Event("answered")) }
};
