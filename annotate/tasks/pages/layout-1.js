addEventListener("DOMContentLoaded", () => {
  // Milliseconds. After a tap the page holds still, so that a second tap or a correction lands
  // where it was aimed. Once it has moved, it takes no tap until the worker can have seen that.
  const AFTER_KEY = 250, AFTER_TAP = 750, AFTER_SCROLL = 350;
  const { translate, say } = annotateLanguage;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const add = (parent, tag, className = "") =>
    parent?.appendChild(Object.assign(document.createElement(tag), { className }));
  const [header] = all("header"), [guide] = all(".guide"), [submit] = all("[type=submit]");
  const FIELD = "[required], [data-optional]", page = document.body.classList;
  const questions = all(`.question:has(${FIELD})`), field = (step) => step.querySelector(FIELD);
  const problem = (step) => (field(step).validity.customError ? field(step).validationMessage : "");
  const chosen = (step) => !problem(step) && new FormData(submit.form).get(field(step).name);
  const isLacking = (step) => problem(step) || (field(step).required && !chosen(step));
  const count = add(header, "output"), bar = add(header, "div", "progress");
  const pips = questions.map(() => add(bar, "i"));
  let steps, current, lastInput, scrollTimer, settleTimer;

  function update() {
    steps = questions.filter((step) => !step.hidden);
    const counted = steps.filter((step) => field(step).required), done = counted.filter(chosen).length;
    questions.forEach((step, i) => {
      pips[i]?.classList.toggle("done", Boolean(chosen(step)));
      pips[i]?.toggleAttribute("hidden", !counted.includes(step));
      if (!step.hidden && isLacking(step)) return;
      step.classList.remove("missed");
      step.querySelector(".reminder")?.remove();
    });
    if (count && counted.length) say(count, translate("Answered: {done} of {total}", { done, total: counted.length }));
    submit.classList.toggle("waiting", steps.some(isLacking));
  }

  function mark(step) {
    current = step;
    for (const other of questions) other.classList.toggle("current", other === step);
  }

  const viewTop = () => (header?.getBoundingClientRect().bottom ?? 0) + 4;

  function isOnScreen(element) {
    const { top, bottom, height } = element.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, viewTop()) >= Math.min(height, innerHeight - viewTop()) / 2;
  }

  function settle() {
    clearTimeout(settleTimer);
    settleTimer = setTimeout(() => page.remove("moving"), AFTER_SCROLL);
  }

  // Centre the element, or show its top if it is too tall for that.
  function reveal(element, behavior) {
    const box = element.getBoundingClientRect(), room = innerHeight - viewTop();
    page.add("moving");
    settle();
    if (matchMedia("(prefers-reduced-motion)").matches) behavior = "instant";
    scrollBy({ top: box.top - viewTop() - Math.max(0, (room - box.height) / 2), behavior });
  }

  // An item that is taller than the screen is read from its top, then question by question.
  function surroundings(target) {
    const item = target.closest(".item") ?? target;
    const later = item.offsetHeight > innerHeight - viewTop() && all(".question", item).indexOf(target) > 0;
    return later ? target : item;
  }

  // A finger would bring up the on-screen keyboard over an item that is not read yet.
  function focus(target) {
    const entry = matchMedia("(hover: none)").matches ? null : target.querySelector("[data-entry]");
    (entry ?? target).focus({ preventScroll: true });
  }

  function go(step, pause = 0, shown = surroundings(step ?? submit)) {
    const target = step ?? submit;
    mark(step);
    focus(target);
    clearTimeout(scrollTimer);
    // The next key may come at once, and must find its question in sight.
    if (lastInput === "keydown" && !isOnScreen(target)) reveal(shown, "instant");
    else scrollTimer = setTimeout(reveal, pause, shown, "smooth");
  }

  function moveOn(step) {
    update();
    const later = steps.slice(steps.indexOf(step) + 1);
    go(later.find((other) => !chosen(other)) ?? steps.find(isLacking), lastInput === "keydown" ? AFTER_KEY : AFTER_TAP);
  }

  function goToQuestion(step) {
    const fits = surroundings(step).offsetHeight <= innerHeight - viewTop();
    go(step, 0, fits ? surroundings(step) : step);
  }

  for (const step of questions) {
    step.tabIndex = -1;
    step.addEventListener("answered", () => moveOn(step));
    step.addEventListener("focusin", () => step === current || mark(step));
  }

  for (const name of ["keydown", "pointerdown", "wheel"]) addEventListener(name, () => { lastInput = name }, true);
  for (const name of ["pointerdown", "wheel"]) addEventListener(name, () => clearTimeout(scrollTimer), true);
  for (const name of ["scroll", "pointerdown"]) addEventListener(name, settle);
  for (const name of ["wheel", "touchmove"]) addEventListener(name, () => page.remove("moving"));

  // On the document, where the site also sends the keys that were pressed outside this frame.
  document.addEventListener("keydown", (event) => {
    const { key } = event, isIn = (selector) => event.target.matches?.(selector);
    const writing = event.target.isContentEditable || isIn("textarea, select, input:not([type=radio], [type=checkbox])");
    if (writing || event.defaultPrevented || submit.disabled || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key.startsWith("Arrow") && isIn("audio, video, pre, table")) return;
    const index = current ? steps.indexOf(current) : steps.length;
    const shortcut = current?.shortcut?.(event);
    let act;
    if (key === "?" && guide) act = () => { guide.open = !guide.open; if (guide.open) guide.scrollIntoView({ block: "nearest" }); else go(current) };
    else if (key === "Backspace" || key === "ArrowLeft") act = () => go(steps[Math.max(0, index - 1)]);
    else if (key === "ArrowRight") act = () => go(steps[index + 1]);
    else if (shortcut) act = isOnScreen(current) ? shortcut : () => goToQuestion(current);
    else if (key === "Enter" && !isIn("summary, a, [type=button], audio, video")) act = () => submit.click();
    if (!act) return;
    event.preventDefault();
    if (!event.repeat) act();
  });
  // Also on the way up, when a widget has said what is wrong with its answer.
  for (const name of ["input", "change", "pageshow"]) for (const early of [true, false]) addEventListener(name, update, early);

  // A page that is opened again resumes where it stopped, unless the worker has begun.
  addEventListener("draftrestored", () => lastInput || go(steps.find(isLacking)), { once: true });

  addEventListener("invalid", (event) => {
    const step = steps.find(isLacking);
    if (!step) return;
    event.preventDefault();
    step.classList.add("missed");
    say(step.querySelector(".reminder") ?? add(step, "p", "reminder"), problem(step) || translate("Please answer this one first.")).role = "alert";
    goToQuestion(step);
  }, true);

  for (const keys of all(".keys")) keys.dir = annotateLanguage.direction;
  window.annotateMedia?.(document);
  // On a wide screen the guide has its own column. Elsewhere it opens only for a newcomer:
  // before accepting, and on the first task, since Start skips the preview.
  const isNew = submit.disabled || new URLSearchParams(location.search).has("firstHit");
  if (guide) guide.open = isNew || matchMedia("(min-width: 1040px)").matches;
  const [notice] = all("#task-notice");
  new ResizeObserver(() => document.body.style.setProperty("--notice", notice.offsetHeight + "px")).observe(notice);
  update();
  if (submit.disabled) return;
  mark(steps[0]);
  if (steps[0]) focus(steps[0]);
});
