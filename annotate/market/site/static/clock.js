// Counts down in #clock, if the page has one. `onTick` is given the seconds that are left.
function startClock(onTick) {
  const clock = document.getElementById("clock");
  const { code, translate } = annotateLanguage;
  const inUnit = (number, unit) => number.toLocaleString(code, { style: "unit", unit, numberingSystem: "latn" });
  let deadline = clock ? Date.now() + 1000 * clock.dataset.seconds : Infinity;

  // Seconds appear only near the end: a ticking clock hurries people.
  function worded(left) {
    const minutes = Math.floor(left / 60), hours = Math.floor(minutes / 60);
    if (hours >= 48) return inUnit(Math.floor(hours / 24), "day");
    if (hours) return `${inUnit(hours, "hour")} ${inUnit(minutes % 60, "minute")}`;
    return minutes >= 5 ? inUnit(minutes, "minute") : `${minutes}:${String(left % 60).padStart(2, "0")}`;
  }

  function tick() {
    const left = Math.max(0, Math.ceil((deadline - Date.now()) / 1000)), isUrgent = left <= 60;
    clock.textContent = translate("{time} left", { time: worded(left) });
    clock.classList.toggle("urgent", isUrgent);
    onTick(left, isUrgent ? translate("Less than a minute is left.") : "");
  }
  if (clock) {
    tick();
    setInterval(tick, 1000);
  }
  return { set: (seconds) => (deadline = Date.now() + 1000 * seconds) };
}
