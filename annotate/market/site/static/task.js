// The first script of every task: what MTurk's pages could count on, then drafts and submission.
(() => {
  const PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE";
  const SUBMIT = "/mturk/externalSubmit";
  const site = new URL(location.href).origin;
  const assignment = new URLSearchParams(location.search).get("assignmentId") ?? PREVIEW;
  // Taken now, because old scripts use names such as `parent` for their own variables.
  const around = parent === window ? null : parent;
  const { translate } = annotateLanguage;
  const tell = (message) => around?.postMessage(message, site);
  const supply = (owner, name, property) => Object.defineProperty(owner, name, { configurable: true, ...property });

  window.turkGetParam = (name, fallback = "") => {
    const pair = location.search.slice(1).split("&").find((each) => each.startsWith(`${name}=`));
    return pair === undefined ? fallback : pair.slice(name.length + 1);
  };

  window.turkSetAssignmentID = (formId, buttonId) => {
    // As an event handler it is given an event, not a name.
    const named = (id, usual) => document.getElementById(typeof id === "string" && id ? id : usual);
    for (const field of document.querySelectorAll("input#assignmentId, input[name=assignmentId]")) field.value = assignment;
    named(formId, "mturk_form")?.setAttribute("action", site + SUBMIT);
    const button = named(buttonId, "submitButton");
    if (!button || assignment !== PREVIEW) return;
    button.disabled = true;
    button.value = translate("Accept the task to submit");
  };

  // In the sandbox, storage and cookies throw. These last as long as the page.
  function memoryStorage() {
    const items = new Map();
    const methods = {
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, value) => void items.set(String(key), String(value)),
      removeItem: (key) => void items.delete(String(key)),
      clear: () => items.clear(),
      key: (index) => [...items.keys()][index] ?? null,
    };
    return new Proxy(Object.create(methods), {
      get: (target, key) => (key === "length" ? items.size : target[key] ?? items.get(key)),
      set: (_, key, value) => Boolean(items.set(String(key), String(value))),
      has: (target, key) => key in target || items.has(key),
      deleteProperty: (_, key) => items.delete(key) || true,
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        items.has(key) ? { value: items.get(key), enumerable: true, configurable: true, writable: true } : undefined,
    });
  }
  for (const name of ["localStorage", "sessionStorage"]) supply(window, name, { value: memoryStorage() });
  const cookies = new Map();
  supply(document, "cookie", {
    get: () => [...cookies.values()].join("; "),
    set(text) {
      const pair = String(text).split(";")[0].trim(), name = pair.split("=")[0];
      const age = /;\s*max-age=(-?\d+)/i.exec(text), expiry = /;\s*expires=([^;]+)/i.exec(text);
      if (age ? age[1] <= 0 : expiry && Date.parse(expiry[1]) <= Date.now()) cookies.delete(name);
      else cookies.set(name, pair);
    },
  });

  // A page that shuffles its items must shuffle them alike after a reload, or a draft's answers
  // would land on other items. So its random numbers follow from the assignment.
  if (assignment !== PREVIEW) {
    const state = new Uint32Array([1, 2, 3, 4]);
    [...assignment].forEach((letter, i) => { state[i % 4] = Math.imul(state[i % 4] ^ letter.charCodeAt(0), 16777619) });
    const next = () => { // The sfc32 generator.
      const [a, b, c, count] = state, result = (a + b + count) >>> 0;
      state.set([b ^ (b >>> 9), c + (c << 3), ((c << 21) | (c >>> 11)) + result, count + 1]);
      return result;
    };
    for (let i = 0; i < 20; i++) next();
    Math.random = () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  }

  // Drafts. The page around the task keeps them; null stands for one that has not arrived.
  let unplaced = null, restoring = false, answeredEarly = false;
  // Each input's state when the keeper last heard of it, as JSON, and the last form handed over.
  const told = new Map();
  let handedOver = null;
  const secrets = new WeakSet();
  const isSecret = (field) =>
    secrets.has(field) || field.type === "password" || /password|cc-|one-time-code/.test(field.getAttribute("autocomplete"));
  const isTick = (field) => field.type === "radio" || field.type === "checkbox";

  function fieldsByKey() {
    const found = new Map(), counts = new Map();
    for (const field of document.querySelectorAll("input, select, textarea")) {
      if (isSecret(field)) secrets.add(field); // It stays one if the page reveals it.
      if (secrets.has(field) || "annotatePart" in field.dataset || /^(hidden|file|submit|button|reset|image)$/.test(field.type)) continue;
      const name = field.name || field.id || field.parentElement.closest("[name]")?.getAttribute("name");
      const stem = JSON.stringify([field.type, name, isTick(field) ? field.value : ""]);
      counts.set(stem, (counts.get(stem) ?? 0) + 1);
      found.set(stem + counts.get(stem), field);
    }
    return found;
  }

  function stateOf(field) {
    if (field.options) return [...field.selectedOptions].map((option) => option.value);
    return isTick(field) ? field.checked : field.value;
  }

  // Only what changed is told, so that a tab cannot undo what another has answered. A radio button
  // brings its whole group, or two tabs could each leave one of them checked.
  function saveDraft() {
    answeredEarly ||= !unplaced;
    // What a page does to its own form after submitting it is no correction.
    if (!unplaced || restoring || handedOver?.isTouched === false) return;
    const fields = [...fieldsByKey()];
    const changed = new Set(
      fields.filter(([key, field]) => JSON.stringify(stateOf(field)) !== (told.get(key) ?? JSON.stringify(defaultOf(field)))).map(([, field]) => field),
    );
    const groups = new Set([...changed].filter((field) => field.type === "radio" && field.name).map((field) => field.name));
    const sent = fields.filter(([, field]) => changed.has(field) || (field.type === "radio" && groups.has(field.name)));
    if (!sent.length) return;
    for (const [key, field] of sent) told.set(key, JSON.stringify(stateOf(field)));
    tell({ changes: JSON.stringify(Object.fromEntries(sent.map(([key, field]) => [key, stateOf(field)]))) });
  }

  function defaultOf(field) {
    if (!field.options) return isTick(field) ? field.defaultChecked : field.defaultValue;
    const options = [...field.options], marked = options.filter((option) => option.defaultSelected);
    return (marked.length || field.multiple ? marked : options.slice(0, 1)).map((option) => option.value);
  }

  // Answers are given again as the worker gave them, so that the page's own handlers run.
  function restore(field, state) {
    if (JSON.stringify(stateOf(field)) === JSON.stringify(state)) return;
    if (isTick(field)) {
      if (state || field.type === "checkbox") field.click();
      if (field.checked === state) return;
      field.checked = state;
    } else if (field.options) {
      for (const option of field.options) option.selected = state.includes(option.value);
      if (!state.length) field.selectedIndex = -1;
    } else field.value = state;
    for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
  }

  function placeDraft(isNews) {
    if (!unplaced?.size) return;
    const before = unplaced.size;
    restoring = true;
    try {
      for (const [key, field] of fieldsByKey()) {
        const state = unplaced.get(key);
        if (!unplaced.delete(key)) continue;
        told.set(key, JSON.stringify(state));
        restore(field, state);
      }
    } finally {
      restoring = false;
    }
    if (unplaced.size < before && !isNews) dispatchEvent(new Event("draftrestored"));
  }

  // A submission goes through the page around the task, which keeps it until the site has it.
  function handOver(form, submitter, isRepeatable) {
    const attribute = (name) => Element.prototype.getAttribute.call(form, name);
    const action = new URL(submitter?.getAttribute("formaction") ?? attribute("action") ?? "", location.href);
    if (!action.pathname.endsWith(SUBMIT)) return false;
    if (action.origin !== site && !/(^|\.)mturk\.com$/.test(action.hostname)) return false;
    if (assignment === PREVIEW) {
      sayPreview();
      return true;
    }
    if (!around) return false;
    const fields = [...action.searchParams, ...new FormData(form, submitter)]
      .filter(([, value]) => typeof value === "string" || value.name)
      .map(([name, value]) => [name, typeof value === "string" ? value.replace(/\r\n?|\n/g, "\r\n") : value.name]);
    const secret = [...document.querySelectorAll("input")].some(isSecret);
    if (restoring) return true;
    saveDraft();
    clearTimeout(resubmission);
    tell({ fields, secret });
    handedOver = { form, submitter, isRepeatable, isTouched: false };
    return true;
  }

  // A correction replaces a submission that is still waiting, once the worker has paused.
  let resubmission;
  function submitAgain() {
    const { form, submitter, isRepeatable } = handedOver;
    clearTimeout(resubmission);
    resubmission = setTimeout(() => {
      if (!isRepeatable || !Element.prototype.matches.call(form, ":valid")) return;
      if (submitter) submitter.click();
      else HTMLFormElement.prototype.requestSubmit.call(form);
    }, document.activeElement?.matches("textarea, input:not([type=radio], [type=checkbox])") ? 5000 : 0);
  }

  function sayPreview() {
    const line = document.body.appendChild(document.createElement("p"));
    line.role = "alert";
    line.textContent = translate("This is a preview. Accept the task before you send answers.");
    line.style = "position: fixed; inset: 0 0 auto; z-index: 9999; margin: 0; padding: 8px; background: #ffe9a8; color: #3d2f00; font: 15px system-ui; text-align: center";
  }

  const submitNatively = HTMLFormElement.prototype.submit;
  HTMLFormElement.prototype.submit = function () {
    if (!handOver(this)) submitNatively.call(this);
  };
  function onSubmit(event) {
    if (event.isTrusted && !event.defaultPrevented && handOver(event.target, event.submitter, true)) event.preventDefault();
  }
  // Added anew each time, so that it comes after every handler that might cancel.
  addEventListener("submit", () => {
    removeEventListener("submit", onSubmit);
    addEventListener("submit", onSubmit);
  }, true);

  // A browser may not follow a javascript: address in the sandbox, so its code is run here instead.
  // That waits for the event's last stop, since any handler on the way may cancel or stop it.
  function runAddress(event, address) {
    const url = address?.replace(/[\t\n\r]/g, "").trim();
    // In one of our own pages, such an address can have come from an item, and items are text.
    if (!/^javascript:/i.test(url) || document.querySelector("body > #task-notice")) return;
    const listening = new AbortController();
    const atStop = (seen) => {
      if (seen !== event || event.defaultPrevented) return;
      if (event.bubbles && !event.cancelBubble && event.currentTarget !== window) return;
      event.preventDefault();
      const code = url.slice("javascript:".length).replace(/(%[\da-f]{2})+/gi, (run) =>
        new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (byte) => parseInt(byte, 16))));
      // As in a browser, after the event: a form cannot be submitted during its own submission.
      setTimeout(code);
      setTimeout(saveDraft);
    };
    for (const stop of event.composedPath()) stop.addEventListener(event.type, atStop, { signal: listening.signal });
    setTimeout(() => listening.abort());
  }
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof Element && Element.prototype.matches.call(node, ":any-link"));
    runAddress(event, link?.getAttribute("href") ?? link?.getAttribute("xlink:href"));
  }, true);
  addEventListener("submit", (event) => {
    runAddress(event, event.submitter?.getAttribute("formaction") ?? Element.prototype.getAttribute.call(event.target, "action"));
  }, true);

  if (assignment === PREVIEW) return;
  for (const name of ["pointerdown", "keydown", "beforeinput"]) {
    addEventListener(name, () => handedOver && (handedOver.isTouched = true), true);
  }
  addEventListener("focus", () => tell({ focused: true }));
  for (const name of ["input", "change"]) addEventListener(name, saveDraft, true);
  for (const name of ["click", "keyup"]) addEventListener(name, () => setTimeout(saveDraft), true);
  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue === "password") secrets.add(target);
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  function showGuidelines({ html }) {
    let guide = document.querySelector(".guide");
    if (html !== undefined) {
      if (!guide) document.body.prepend(guide = Object.assign(document.createElement("aside"), { className: "guide" }));
      guide.replaceChildren(...guide.querySelectorAll(":scope > :is(summary, .keys)"), document.createRange().createContextualFragment(html));
      annotateLanguage.translateMarked(guide);
      window.annotateMedia?.(guide);
    }
    if (guide) guide.open = true;
  }

  let ready = false;
  const whenAdded = new MutationObserver(() => placeDraft());
  addEventListener("message", (event) => {
    const { savedDraft, isNews, pressed, isCorrecting, guidelines } = event.data ?? {};
    if (event.source !== around || !(savedDraft || pressed || isCorrecting || guidelines)) return;
    event.stopImmediatePropagation();
    if (guidelines) return showGuidelines(guidelines);
    if (isCorrecting) return submitAgain();
    if (pressed) return void document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { ...pressed, bubbles: true, cancelable: true }));
    // The whole draft comes once, and after it the news from other tabs.
    if (!ready || Boolean(unplaced) !== Boolean(isNews)) return;
    if (!unplaced && !answeredEarly) for (const [key, field] of fieldsByKey()) told.set(key, JSON.stringify(stateOf(field)));
    unplaced = new Map([...(unplaced ?? []), ...Object.entries(JSON.parse(savedDraft))]);
    placeDraft(isNews);
    if (unplaced.size) whenAdded.observe(document, { subtree: true, childList: true });
    if (answeredEarly) saveDraft();
  });
  // After the page's own start-up, which jQuery delays by two turns.
  addEventListener("DOMContentLoaded", () => setTimeout(() => {
    ready = true;
    tell({ ready });
  }, 20));
})();
