// Small versions of Amazon's Crowd HTML Elements, built from native inputs, with the same answers.
(() => {
  if (customElements.get("crowd-form")) return;
  const query = new URLSearchParams(location.search);
  const sheet = new URL(document.currentScript.src);
  sheet.pathname = sheet.pathname.replace(/js$/, "css");
  const builtInputs = new WeakSet();
  const groupNames = new WeakMap();
  let groupCount = 0;

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }
  document.head.prepend(make("link", { rel: "stylesheet", href: sheet }));

  function radioFor(group, properties = {}) {
    if (!groupNames.has(group)) groupNames.set(group, `crowd-group-${++groupCount}`);
    const radio = make("input", { type: "radio", name: groupNames.get(group), ...properties });
    builtInputs.add(radio);
    return radio;
  }

  // A list such as ['cat', "dog's"]: nearly JSON, but usually in single quotes.
  function categoriesOf(text) {
    const entry = /'((?:\\.|[^\\])*?)'(?=\s*(?:[,\]]|$))|"((?:\\.|[^\\])*?)"(?=\s*(?:[,\]]|$))|([^\s,[\]][^,\]]*)/gs;
    const plain = (quoted) =>
      quoted.replace(/\\(u[\da-f]{4}|.)/gi, (_, code) => (code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : code));
    return [...text.matchAll(entry)].map((found) => plain(found[1] ?? found[2] ?? found[3].trim()));
  }

  // An element is built once its children are parsed, or sooner if a script asks for its state.
  class Crowd extends HTMLElement {
    #inner;
    get inner() { return (this.#inner ??= this.build()); }
    get name() { return this.getAttribute("name") ?? ""; }
    set name(name) { this.setAttribute("name", name); }
    connectedCallback() {
      if (document.readyState === "loading") document.addEventListener("readystatechange", () => this.inner, { once: true });
      else queueMicrotask(() => this.inner);
    }
  }

  const NATIVE_ATTRIBUTES = {
    required: "required", disabled: "disabled", readonly: "readonly", placeholder: "placeholder", checked: "checked",
    min: "min", max: "max", step: "step", rows: "rows", pattern: "pattern", "min-length": "minlength", "max-length": "maxlength",
  };

  class Control extends Crowd {
    static observedAttributes = Object.keys(NATIVE_ATTRIBUTES);
    #native;
    adopt(native) {
      builtInputs.add((this.#native = native));
      for (const name of Control.observedAttributes) this.attributeChangedCallback(name);
      return native;
    }
    attributeChangedCallback(name) {
      if (this.hasAttribute(name)) this.#native?.setAttribute(NATIVE_ATTRIBUTES[name], this.getAttribute(name));
      else this.#native?.removeAttribute(NATIVE_ATTRIBUTES[name]);
    }
    get value() { return this.inner.value; }
    set value(value) { this.inner.value = value; }
    get disabled() { return this.hasAttribute("disabled"); }
    set disabled(on) { this.toggleAttribute("disabled", Boolean(on)); }
    get required() { return this.hasAttribute("required"); }
    set required(on) { this.toggleAttribute("required", Boolean(on)); }
    focus() { this.inner.focus(); }
    click() { this.inner.click(); }
    validate() { return this.inner.reportValidity(); }
  }

  class Input extends Control {
    makeNative() { return make("input", { type: this.getAttribute("type") ?? "text" }); }
    build() {
      const native = this.adopt(this.makeNative()), label = this.getAttribute("label");
      native.defaultValue = this.getAttribute("value") ?? "";
      if (!label) native.ariaLabel = native.placeholder || this.name;
      const allowed = this.getAttribute("allowed-pattern");
      native.addEventListener("beforeinput", (event) => {
        const pattern = allowed && new RegExp(allowed);
        if (pattern && [...(event.data ?? "")].some((letter) => !pattern.test(letter))) event.preventDefault();
      });
      this.prepend(make("label", {}, label ?? "", native));
      return native;
    }
    answer() { return this.value; }
  }

  class TextArea extends Input {
    makeNative() { return make("textarea"); }
  }

  class Slider extends Control {
    #shown = make("output");
    #slider;
    #isSet = false;
    build() {
      const native = this.#slider = this.adopt(make("input", { type: "range", ariaLabel: this.name }));
      native.defaultValue = this.getAttribute("value") ?? (native.min || "0");
      // Choosing the value that the knob starts on changes nothing, so a press counts too.
      for (const name of ["input", "click"]) native.addEventListener(name, () => this.#show(true));
      native.addEventListener("keydown", ({ key }) => /^(Arrow|Page|Home|End| )/.test(key) && this.#show(true));
      addEventListener("reset", ({ target }) => target === native.form && setTimeout(() => this.#show(false)), true);
      this.prepend(native, this.#shown);
      this.#show(false);
      return native;
    }
    // A browser takes any slider as answered, whatever `required` says.
    #show(isSet) {
      const isOpen = !(this.#isSet = isSet) && this.required && !this.getAttribute("value");
      this.#slider.setCustomValidity(isOpen ? annotateLanguage.translate("Please answer this one first.") : "");
      this.#shown.value = isOpen ? "–" : this.#slider.value;
    }
    attributeChangedCallback(name) {
      super.attributeChangedCallback(name);
      if (this.#slider) this.#show(this.#isSet);
    }
    get value() { return this.inner.valueAsNumber; }
    set value(value) {
      this.inner.value = value;
      this.#show(true);
    }
    answer() { return this.value; }
  }

  class Checkbox extends Control {
    makeNative() { return make("input", { type: "checkbox" }); }
    build() {
      const native = this.adopt(this.makeNative());
      native.value = this.getAttribute("value") ?? "on";
      const label = make("label", {}, native, make("span", {}, ...this.childNodes));
      // A click on a label is passed to its input; the page's handlers should see just that one.
      label.addEventListener("click", (event) => event.target === native || event.stopPropagation());
      this.append(label);
      return native;
    }
    get checked() { return this.inner.checked; }
    set checked(on) { this.inner.checked = on; }
    answer() { return { [this.value]: this.checked }; }
  }

  class RadioButton extends Checkbox {
    makeNative() { return radioFor(this.closest("crowd-radio-group") ?? this); }
  }

  class RadioGroup extends Crowd {
    get #buttons() { return [...this.querySelectorAll("crowd-radio-button")]; }
    build() {
      this.role = "radiogroup";
      if (this.hasAttribute("required")) for (const button of this.#buttons) button.required = true;
      if (this.hasAttribute("selected")) this.selected = this.getAttribute("selected");
      return this;
    }
    get selected() { return this.#buttons.find((button) => button.checked)?.name; }
    set selected(name) { for (const button of this.#buttons) button.checked = button.name === name; }
  }

  class Button extends Control {
    build() {
      const action = this.getAttribute("form-action") ?? this.getAttribute("formaction"), href = this.getAttribute("href");
      const type = action === "submit" || action === "reset" ? action : "button";
      const native = this.adopt(make("button", { type }, ...this.childNodes));
      if (href) native.addEventListener("click", () => open(href, "_blank", "noopener"));
      this.append(native);
      return native;
    }
  }

  const folded = (title, ...children) => make("details", {}, make("summary", {}, title), ...children);

  class Instructions extends Crowd {
    build() {
      this.append(folded(this.getAttribute("link-text") ?? annotateLanguage.translate("View instructions"), ...this.childNodes));
      return this;
    }
  }

  function commentBox(region) {
    const usual = annotateLanguage.translate("Add a comment");
    const header = region.getAttribute("header") ?? usual, link = region.getAttribute("link-text") ?? usual;
    const box = make("textarea", { placeholder: region.getAttribute("placeholder") ?? "", ariaLabel: header, rows: 3 });
    const details = folded(link, header === link ? "" : make("h3", {}, header), make("div", {}, ...region.childNodes), box);
    box.addEventListener("input", () => { details.open = true });
    region.append(details);
    return box;
  }

  // A whole question: a header, what `parts` gives, and instructions. `chosen` reads its answer.
  class Question extends Crowd {
    #comment;
    #missing = new Set();
    // Invalid while the worker cannot see what they are asked about.
    #guard = make("input", { className: "crowd-guard", tabIndex: -1, ariaHidden: true });
    #alert = make("p", { role: "alert", hidden: true });
    build() {
      const full = this.querySelector("full-instructions"), region = this.querySelector("worker-comment");
      if (full) this.append(folded(full.getAttribute("header") ?? annotateLanguage.translate("Full instructions"), full));
      this.#comment = region && commentBox(region);
      this.#guard.toggleAttribute("data-annotate-part", true);
      this.classList.add("crowd-question");
      let parts = [];
      try { parts = this.parts() } catch (error) {
        console.error(`<${this.localName}> has an attribute that cannot be read.`, error);
        this.#lack(this, true);
      }
      this.prepend(make("h2", {}, this.getAttribute("header") ?? ""), this.#alert, make("div", { className: "crowd-task" }, ...parts), region ?? "");
      return this;
    }
    #lack(part, isFinal) {
      const message = annotateLanguage.translate("This file did not load. Please return the task rather than guess.");
      this.#missing.add(part);
      this.#guard.setCustomValidity(isFinal ? message : annotateLanguage.translate("Wait for the image to load."));
      this.append(this.#guard);
      if (isFinal) Object.assign(this.#alert, { hidden: false, textContent: message });
    }
    picture(src = this.getAttribute("src") ?? "") {
      return make("img", { src, alt: annotateLanguage.translate("The image to classify") });
    }
    // An image without which there is no answer.
    neededPicture(src) {
      const image = this.picture(src);
      this.#lack(image, false);
      image.onerror = () => this.#lack(image, true);
      image.onload = () => this.#missing.delete(image) && !this.#missing.size && this.#guard.remove();
      return image;
    }
    list(name) { return categoriesOf(this.getAttribute(name) ?? ""); }
    use({ element, input, answer }) {
      builtInputs.add(input);
      this.name ||= this.localName;
      this.chosen = answer;
      element.addEventListener("answered", () => input.form?.querySelector("[type=submit]")?.focus());
      if (!this.closest("crowd-form")) queueMicrotask(() => this.#joinForm());
      return element;
    }
    // Amazon's entity annotation brings its own form. Ours takes in the page, so no field is left out.
    #joinForm() {
      const form = document.querySelector("crowd-form");
      if (!form) document.body.append(make("crowd-form", {}, ...document.body.childNodes));
      else if (!form.contains(this)) form.inner.prepend(this);
    }
    get value() { return this.answer(); }
    answer() {
      const chosen = this.inner.chosen?.(), workerComment = this.#comment?.value;
      return chosen ? { ...chosen, ...(workerComment && { workerComment }) } : "";
    }
  }

  class Classifier extends Question {
    parts() { return [make("div", { className: "crowd-target" }, this.target()), this.options()]; }
    target() {
      if (!this.localName.startsWith("crowd-image")) return this.querySelector("classification-target") ?? "";
      if (!this.hasAttribute("overlay")) return this.picture();
      return crowdWidgets.overlaid(this, this.neededPicture(), (src) => this.neededPicture(src));
    }
    options() {
      const options = make("div", { className: "crowd-options", role: "radiogroup", ariaLabel: annotateLanguage.translate("Select an option") });
      const alone = document.querySelectorAll("crowd-classifier, crowd-image-classifier").length === 1;
      this.list("categories").forEach((value, i) => {
        const key = alone && i < 9 ? make("kbd", { ariaHidden: true }, i + 1) : "";
        options.append(make("label", {}, radioFor(this, { value, required: true }), make("span", {}, value), key));
      });
      this.chosen = () => {
        const radio = options.querySelector(":checked");
        return radio && { label: radio.value };
      };
      return options;
    }
  }

  class MultiSelect extends Classifier {
    options() { return this.use(crowdWidgets.several(this, this.list("categories"))); }
  }

  class BoundingBox extends Question {
    parts() { return [this.use(crowdWidgets.boxes(this, this.list("labels"), this.neededPicture()))]; }
  }

  class EntityAnnotation extends Question {
    parts() { return [this.use(crowdWidgets.spans(this))]; }
  }

  function answerOf(field) {
    if (field instanceof Crowd) return field.answer?.() ?? "";
    if (builtInputs.has(field) || !field.matches("input, select, textarea")) return "";
    if (/^(submit|button|reset|image|file)$/.test(field.type)) return "";
    if (field.type === "radio" || field.type === "checkbox") return { [field.value]: field.checked };
    return field.multiple && field.options ? [...field.selectedOptions].map((option) => option.value) : field.value;
  }

  const isGroup = (answer) => typeof answer === "object" && !Array.isArray(answer);
  const isTicks = (answer) => isGroup(answer) && Object.values(answer).every((value) => typeof value === "boolean");

  function answersIn(root) {
    const answers = new Map();
    for (const field of root.querySelectorAll("[name]:not([disabled], :disabled, [name=assignmentId], [name=''])")) {
      const answer = answerOf(field), earlier = answers.get(field.name);
      if (answer === "") continue;
      if (earlier === undefined) answers.set(field.name, answer);
      else if (isTicks(earlier) && isTicks(answer)) for (const key in answer) earlier[key] ||= answer[key];
      else answers.set(field.name, [earlier, answer].flat());
    }
    return Object.fromEntries(answers);
  }

  function flattened(name, answer) {
    if (Array.isArray(answer)) return answer.flatMap((part) => flattened(name, part));
    if (!isGroup(answer)) return [[name, answer]];
    return Object.entries(answer).flatMap(([key, value]) => flattened(`${name}.${key}`, Array.isArray(value) ? JSON.stringify(value) : value));
  }

  class Form extends Crowd {
    build() {
      const form = make("form", { method: "post", action: `${query.get("turkSubmitTo") ?? ""}/mturk/externalSubmit` });
      // A form within the form would keep its fields from being checked and sent.
      for (const nested of this.querySelectorAll("form")) nested.replaceWith(...nested.childNodes);
      HTMLElement.prototype.append.apply(form, this.childNodes);
      this.append(form);
      const submits = "[form-action=submit], [formaction=submit], [type=submit], input[type=image]";
      if (!this.querySelector(submits)) {
        const button = '<p><crowd-button form-action="submit" variant="primary"><span></span></crowd-button></p>';
        form.insertAdjacentHTML("beforeend", button);
        form.lastElementChild.querySelector("span").textContent = annotateLanguage.translate("Submit");
      }
      form.addEventListener("formdata", ({ formData }) => {
        for (const name of new Set(formData.keys())) formData.delete(name);
        for (const [name, value] of this.#fields()) formData.append(name, value);
      });
      return form;
    }
    #fields() {
      const answers = answersIn(this), pairs = Object.entries(answers);
      const flat = this.getAttribute("answer-format") === "flatten-objects" && pairs.length;
      const fields = flat ? pairs.flatMap((pair) => flattened(...pair)) : [["taskAnswers", JSON.stringify([answers])]];
      return [["assignmentId", query.get("assignmentId") ?? ""], ...fields];
    }
    submit() {
      const form = this.inner;
      // From inside a submit handler, the checks and the handlers have already run.
      if (window.event?.type === "submit") HTMLFormElement.prototype.submit.call(form);
      else HTMLFormElement.prototype.requestSubmit.call(form);
    }
    reset() { HTMLFormElement.prototype.reset.call(this.inner); }
  }

  const ELEMENTS = {
    form: Form, input: Input, "text-area": TextArea, checkbox: Checkbox, "radio-button": RadioButton,
    "radio-group": RadioGroup, slider: Slider, button: Button, instructions: Instructions,
    classifier: Classifier, "image-classifier": class extends Classifier {},
    "classifier-multi-select": MultiSelect, "image-classifier-multi-select": class extends MultiSelect {},
    "bounding-box": BoundingBox, "entity-annotation": EntityAnnotation,
  };
  for (const [name, element] of Object.entries(ELEMENTS)) customElements.define(`crowd-${name}`, element);

  addEventListener("keydown", (event) => {
    const classifiers = document.querySelectorAll(".crowd-options");
    const writing = event.target.matches?.("textarea, select, [contenteditable], input:not([type=radio])");
    if (classifiers.length !== 1 || event.target.closest?.(".widget") || writing || event.ctrlKey || event.metaKey || event.altKey) return;
    const radio = /^[1-9]$/.test(event.key) && classifiers[0].querySelectorAll("input")[event.key - 1];
    if (!radio) return;
    radio.click();
    radio.focus();
  });
  addEventListener("DOMContentLoaded", () =>
    document.dispatchEvent(new Event("all-crowd-elements-ready", { bubbles: true })));
})();
