// The organisers' pages: times in the browser's time zone, and printing.

/** A time's offset from UTC in this browser's zone, such as `+08:00`. @param {Date} time */
function offsetOf(time) {
  const minutes = -time.getTimezoneOffset();
  const parts = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return (minutes < 0 ? "-" : "+") + parts.map((part) => String(part).padStart(2, "0")).join(":");
}

/** Moves a time and its offset to this browser's zone. @param {HTMLInputElement} field @param {HTMLInputElement} offset */
function useLocalZone(field, offset) {
  const time = field.value ? new Date(field.value + offset.value) : new Date();
  if (!Number.isNaN(time.getTime())) {
    if (field.value) field.valueAsNumber = time.getTime() - time.getTimezoneOffset() * 60000;
    offset.value = offsetOf(time);
  }
  // The offset depends on the date where there is summer time. One that was typed stays.
  let isTyped = false;
  offset.addEventListener("input", () => {
    isTyped = true;
  });
  field.addEventListener("input", () => {
    const entered = new Date(field.value);
    if (!isTyped && !Number.isNaN(entered.getTime())) offset.value = offsetOf(entered);
  });
}

export function startOrganiserPages() {
  for (const field of document.querySelectorAll("input[data-offset]")) {
    if (!(field instanceof HTMLInputElement)) continue;
    const offset = field.form?.elements.namedItem(field.dataset.offset ?? "");
    if (offset instanceof HTMLInputElement) useLocalZone(field, offset);
  }
  document.querySelector("[data-print]")?.addEventListener("click", () => print());
}
