addEventListener("DOMContentLoaded", () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const add = (parent, tag, className = "", textContent = "") =>
    parent?.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
  const [header] = all("header"), [guide] = all(".guide"), [submit] = all("[type=submit]");
  const steps = all(".question:has([required])");
  const chosen = (step) => new FormData(submit.form).get(step.querySelector("[required]").name);
  const count = add(header, "output"), bar = add(header, "div", "progress");
  const pips = steps.map(() => add(bar, "i"));
  let current, timer, movedAt = 0, clicked;

  function update() {
    const done = steps.filter(chosen).length;
    steps.forEach((step, i) => {
      pips[i]?.classList.toggle("done", Boolean(chosen(step)));
      if (!chosen(step)) return;
      step.classList.remove("missed");
      step.querySelector(".reminder")?.remove();
    });
    if (count) count.textContent = `${done} of ${steps.length} done`;
    submit.classList.toggle("waiting", done < steps.length);
  }

  function mark(step) {
    current = step;
    for (const other of steps) other.classList.toggle("current", other === step);
  }

  // Centre the item. One too tall for that is read from its top, then question by question.
  function reveal(target) {
    const item = target.closest(".item") ?? target;
    const top = (header?.getBoundingClientRect().bottom ?? 0) + 4, room = innerHeight - top;
    const later = item.offsetHeight > room && all(".question", item).indexOf(target) > 0;
    const box = (later ? target : item).getBoundingClientRect();
    const still = matchMedia("(prefers-reduced-motion)").matches;
    scrollBy({ top: box.top - top - Math.max(0, (room - box.height) / 2), behavior: still ? "auto" : "smooth" });
  }

  function go(step, pause = 0) {
    const target = step ?? submit;
    mark(step);
    target.focus({ preventScroll: true });
    movedAt = Date.now();
    clearTimeout(timer);
    timer = setTimeout(reveal, pause, target);
  }

  // The pause lets the worker see their answer; the next key counts at once.
  function moveOn(step) {
    const later = steps.slice(steps.indexOf(step));
    go([...later, ...steps].find((other) => !chosen(other)), 250);
  }

  for (const step of steps) {
    step.tabIndex = -1;
    step.addEventListener("answered", () => moveOn(step));
    step.addEventListener("focusin", () => step === current || mark(step));
    // The second half of a double click must not land on the item that has scrolled into place.
    step.addEventListener("click", (event) => {
      if (event.detail > 1 && clicked !== step) event.preventDefault(); else clicked = step;
    }, true);
  }

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const writing = target.matches("textarea, select, input:not([type=radio])");
    if (writing || submit.disabled || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key.startsWith("Arrow") && target.type === "radio") return;
    const index = current ? steps.indexOf(current) : steps.length;
    const shortcut = current?.shortcut?.(event);
    let act;
    if (key === "?" && guide) act = () => { guide.open = !guide.open; if (guide.open) guide.scrollIntoView({ block: "nearest" }); else go(current) };
    else if (shortcut) act = () => {
      const box = (current.closest(".item") ?? current).getBoundingClientRect();
      // Never answer an item that the worker has scrolled out of sight.
      if (Date.now() - movedAt > 1500 && (box.bottom < 80 || box.top > innerHeight - 40)) go(current); else shortcut();
    };
    else if (key === "Backspace" || key === "ArrowLeft") act = () => go(steps[Math.max(0, index - 1)]);
    else if (key === "ArrowRight") act = () => go(steps[index + 1]);
    else if (key === "Enter" && !target.matches("summary, a, [type=button]")) act = () => submit.click();
    if (!act) return;
    event.preventDefault();
    if (!event.repeat) act();
  });
  for (const name of ["change", "pageshow"]) addEventListener(name, update, true);

  addEventListener("draftrestored", () => go(steps.find((step) => !chosen(step))));

  addEventListener("invalid", (event) => {
    const step = steps.find((other) => !chosen(other));
    if (!step) return;
    event.preventDefault();
    step.classList.add("missed");
    if (!step.querySelector(".reminder")) add(step, "p", "reminder", "Please answer this one first.").role = "alert";
    go(step);
  }, true);

  for (const image of all("img")) {
    image.onerror = () => { image.alt = "This image did not load. Please return the HIT rather than guess." };
    if (image.complete && !image.naturalWidth) image.onerror();
  }
  all("summary", guide)[0]?.insertAdjacentHTML("afterend", `<p class="keys">An option's key answers and moves on.
<kbd>←</kbd> back <kbd>→</kbd> skip <kbd>Enter</kbd> submit</p>`);
  // On a wide screen the guide has its own column. Elsewhere it opens only for a newcomer:
  // before accepting, and on the first HIT, since Start skips the preview.
  const isNew = submit.disabled || new URLSearchParams(location.search).has("firstHit");
  if (guide) guide.open = isNew || matchMedia("(min-width: 1040px)").matches;
  const [notice] = all("#task-notice");
  new ResizeObserver(() => document.body.style.setProperty("--notice", notice.offsetHeight + "px")).observe(notice);
  update();
  if (submit.disabled) return;
  movedAt = Date.now();
  mark(steps[0]);
  steps[0]?.focus({ preventScroll: true });
});
