// A hidden follow-up is disabled: it keeps its answer for a change of mind, and posts nothing.
const followUps = Object.entries({{ follow_ups|tojson }});
const picks = (name) => inputs(name)
  .filter((input) => !input.disabled && (input.checked || input.type !== "radio"))
  .flatMap((input) => input.picks?.() ?? [input.value]);
function showFollowUps() {
  if (form.querySelector("[type=submit]:disabled")) return;
  for (const [name, conditions] of followUps) {
    const isAsked = Object.entries(conditions).every(([earlier, keys]) => picks(earlier).some((key) => keys.includes(key)));
    for (const input of inputs(name)) {
      input.disabled = !isAsked;
      (input.closest(".question") ?? input.closest("label") ?? input).hidden = !isAsked;
    }
  }
}
// On the way down, so that moving on and counting already see what is asked now.
for (const name of ["click", "input", "change", "pageshow"]) addEventListener(name, showFollowUps, true);
showFollowUps();
