// Keeps what a task hands over, changed answers or a submission, until the site has it, and gives
// the task what other tabs have answered. It asks one thing at a time, so no reply is out of date.
function startKeeper({ frame, csrf, report, onHeld, onEnded }) {
  const SAVE_MILLISECONDS = 400, RETRY_MILLISECONDS = 2000, CHECK_MILLISECONDS = 15_000, FRESH_MILLISECONDS = 2000;
  const LONGEST_OUTAGE_SECONDS = 7 * 86_400;
  const { translate } = annotateLanguage, { assignment, draftLimit, now, deadline } = frame.dataset;
  const opened = Date.now(), siteTime = () => Number(now) + (Date.now() - opened) / 1000;
  const until = opened + 1000 * (deadline - now + LONGEST_OUTAGE_SECONDS);
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const tell = (message) => frame.contentWindow.postMessage(message, "*");
  const draft = JSON.parse(frame.dataset.draft);
  // Each change is a state and its time. `fault` is what the worker has to act on.
  let changes = {}, submission, fault = "", isOffline = false, isSubmittedHere = false, unrecorded = false;
  let isCorrecting = false, isBusy = false, isWanted = false, hasEnded = false, timer, dueAt = Infinity;

  function note(key, state, at) {
    if (at < changes[key]?.at) return;
    draft[key] = state;
    changes[key] = { state, at };
  }

  function remember() {
    const kept = { assignment, changes, submission: submission?.secret ? undefined : submission, until };
    unsentStore.keep(!hasEnded && (kept.submission || Object.keys(changes).length) ? kept : null);
    const waiting = submission
      ? translate("The site is not answering. Your answers are kept, and will be sent as soon as it is back.")
      : translate("The site is not answering. Keep this page open; it will keep trying.");
    report(fault || (isOffline ? waiting : ""));
  }

  function forget() {
    hasEnded = true;
    submission = undefined;
    remember();
  }

  function end(isSubmitted) {
    unrecorded ||= isSubmitted && Object.keys(changes).length > 0;
    forget();
    onEnded({ unrecorded, goesOn: isSubmitted && isSubmittedHere && !unrecorded });
  }

  async function sendSubmission() {
    const sent = submission, { reply, unrecorded: isLost } = await unsentStore.submit(assignment, sent);
    if (reply.ok || reply.status === 409) {
      [isSubmittedHere, unrecorded] = [true, isLost];
      // What the worker corrected meanwhile is still to be answered for.
      if (submission === sent) changes = {};
    } else {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      fault = `${translate("Not submitted.")} ${page.getElementById("message")?.textContent ?? ""}`;
    }
    if (submission === sent) submission = undefined;
    return reply.ok;
  }

  function postChanges(options) {
    const each = (part) => JSON.stringify(Object.fromEntries(Object.entries(changes).map(([key, change]) => [key, change[part]])));
    return unsentStore.ask(`/work/${assignment}/draft`, { csrf, draft: each("state"), times: each("at") }, options);
  }

  async function exchange() {
    let isReceived = false;
    while (submission) isReceived = await sendSubmission();
    const sent = { ...changes }, hasChanges = Object.keys(sent).length > 0;
    if (isReceived && !hasChanges) return end(true);
    const reply = await (hasChanges ? postChanges() : unsentStore.ask(`/work/${assignment}/state`));
    // Signed out, say. What is unsent waits in the browser for the next sign-in.
    if (!reply.ok && reply.status !== 413) return location.reload();
    if (!reply.ok) fault = translate("These answers are too long to keep as a draft. Do not reload the page.");
    const state = reply.ok && (await reply.json());
    if (submission) return void (isWanted = true);
    if (state && !state.held) return end(state.submitted);
    for (const key in sent) if (changes[key] === sent[key]) delete changes[key];
    if (!state) return;
    isSubmittedHere &&= isWanted;
    const news = Object.entries(state.draft).filter(([key, theirs]) => !(key in changes) && !same(draft[key], theirs));
    Object.assign(draft, Object.fromEntries(news));
    if (news.length) tell({ savedDraft: JSON.stringify(Object.fromEntries(news)), isNews: true });
    onHeld(state);
  }

  async function run() {
    dueAt = Infinity;
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isWanted && !hasEnded) {
        isWanted = false;
        await exchange();
      }
      isOffline = false;
    } catch {
      isOffline = true;
    }
    isBusy = false;
    remember();
    if (!hasEnded) runWithin(isOffline ? RETRY_MILLISECONDS : CHECK_MILLISECONDS);
  }

  function runWithin(milliseconds) {
    if (performance.now() + milliseconds >= dueAt) return;
    dueAt = performance.now() + milliseconds;
    clearTimeout(timer);
    timer = setTimeout(run, milliseconds);
  }

  function takeChanges(text) {
    if (text.length > draftLimit) return void (fault = translate("These answers are too long to keep as a draft. Do not reload the page."));
    for (const [key, state] of Object.entries(JSON.parse(text))) note(key, state, siteTime());
    if (submission || isCorrecting) {
      [submission, isCorrecting] = [undefined, true];
      fault = translate("You changed an answer after submitting. Submit again to send it.");
      tell({ isCorrecting });
    }
    runWithin(SAVE_MILLISECONDS);
  }

  const isPair = (pair) => Array.isArray(pair) && pair.length === 2 && pair.every((part) => typeof part === "string");

  // The frame is the requester's code: it can do no more here than answer its own assignment.
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow || hasEnded) return;
    if (data?.ready) tell({ savedDraft: JSON.stringify(draft) });
    // A task is given the keyboard as it opens, when the page knows all that the site does.
    if (data?.focused && Date.now() - opened >= FRESH_MILLISECONDS) runWithin(0);
    if (data?.unrecorded) unrecorded = true;
    if (typeof data?.changes === "string") takeChanges(data.changes);
    if (Array.isArray(data?.fields) && data.fields.every(isPair)) {
      [submission, fault, isCorrecting] = [{ fields: data.fields, secret: data.secret, at: siteTime() }, "", false];
      runWithin(0);
    }
    remember();
  });
  // A task on another site posts its form itself, and then its frame loads anew.
  const isExternal = "external" in frame.dataset;
  frame.addEventListener("load", () => {
    if (!isExternal && document.readyState !== "complete") return;
    isSubmittedHere = true;
    runWithin(0);
  });
  for (const name of ["online", "visibilitychange"]) addEventListener(name, () => runWithin(0));
  addEventListener("pagehide", () => !hasEnded && Object.keys(changes).length && postChanges({ keepalive: true }).catch(() => {}));
  addEventListener("beforeunload", (event) => submission && event.preventDefault());

  for (const kept of unsentStore.list().filter((each) => each.assignment === assignment)) {
    for (const [key, { state, at }] of Object.entries(kept.changes)) note(key, state, at);
    if (kept.submission && !(kept.submission.at < submission?.at)) submission = kept.submission;
    kept.remove();
  }
  remember();
  tell({ savedDraft: JSON.stringify(draft) });
  runWithin(isExternal || submission || Object.keys(changes).length ? 0 : CHECK_MILLISECONDS);
  return { forget, check: () => runWithin(0) };
}
