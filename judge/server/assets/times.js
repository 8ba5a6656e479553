// Shows moments in the reader's own time.

import { text } from "./texts.js";

const language = document.documentElement.lang;
// English is the fallback for readers of any language, so their dates keep the browser's format.
const dateLocale = language === "en" ? undefined : language;
const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "short" });
const absolute = new Intl.DateTimeFormat(dateLocale, { dateStyle: "medium", timeStyle: "short" });

/** @param {Date} moment */
function describe(moment) {
  const seconds = Math.floor((Date.now() - moment.getTime()) / 1000);
  // A moment far in the future means that this machine's clock is wrong.
  if (seconds < -60 || seconds >= 86400) return absolute.format(moment);
  if (seconds < 5) return text("just-now");
  if (seconds < 60) return relative.format(-seconds, "second");
  if (seconds < 3600) return relative.format(-Math.floor(seconds / 60), "minute");
  return relative.format(-Math.floor(seconds / 3600), "hour");
}

/** Rewrites each `<time datetime>` below `root`. @param {ParentNode} root */
export function showTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    if (Number.isNaN(moment.getTime())) continue;
    time.title = moment.toLocaleString(dateLocale);
    time.textContent = time.hasAttribute("data-absolute") ? absolute.format(moment) : describe(moment);
  }
}
