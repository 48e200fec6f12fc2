// What a work page has yet to send waits in this browser, so that it outlasts the page.
// Each page has a key of its own, so no tab writes over another's.
const unsentStore = (() => {
  const PREFIX = "annotate-unsent-", ownKey = PREFIX + Math.random();
  // Without storage, it is kept while the page is open.
  const attempt = (action) => { try { return action() } catch {} };

  function list() {
    const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
    return keys.flatMap((key) => {
      const kept = { ...attempt(() => JSON.parse(localStorage[key])), remove: () => localStorage.removeItem(key) };
      if (kept.until > Date.now()) return [kept];
      kept.remove();
      return [];
    });
  }

  const keep = (unsent) =>
    attempt(() => (unsent ? localStorage.setItem(ownKey, JSON.stringify(unsent)) : localStorage.removeItem(ownKey)));

  async function ask(path, fields, options) {
    const reply = await fetch(path, { ...(fields && { method: "POST", body: new URLSearchParams(fields) }), ...options });
    if (reply.status >= 500 || reply.status === 429) throw new Error(reply.statusText);
    return reply;
  }

  async function submit(assignment, { fields, at }) {
    const named = [["assignmentId", assignment], ...fields.filter(([name]) => name !== "assignmentId")];
    const reply = await ask("/mturk/externalSubmit", named, { headers: { "Submitted-At": at } });
    return { reply, unrecorded: ["DIFFERENT", "HELD_UP"].includes(reply.headers.get("Refusal")) };
  }
  return { list, keep, ask, submit };
})();
