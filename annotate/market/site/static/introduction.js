// The way on is always open, and stands out once the practice is done.
addEventListener("message", ({ source, data }) => {
  const isDone = source === document.getElementById("task").contentWindow && data?.annotate === "introduced";
  if (isDone) document.getElementById("onward").className = "primary";
});
