// A contest's heading: the clock, and the jury's messages as they arrive.

import { announce, fetchFragment, pause, redraw } from "./live.js";

/** Between requests that hold no connection. */
const SHORT_POLL_MS = 4000;
const TICK_MS = 250;

/** The server's clock less this machine's, from the `Date` headers so far. @type {{min: number, max: number} | null} */
let offset = null;

/** A `Date` header is rounded down to seconds, so each response narrows a range. @param {number} date @param {number} sent */
function synchronize(date, sent) {
  if (Number.isNaN(date)) return;
  const range = { min: date - Date.now(), max: date + 1000 - sent };
  const both = offset && { min: Math.max(offset.min, range.min), max: Math.min(offset.max, range.max) };
  offset = both && both.min <= both.max ? both : range;
}

/** The time left on the clock, unless there is none or the server's time is unknown. @param {Element} heading */
function tick(heading) {
  const clock = heading.querySelector("[data-countdown]");
  if (!clock || !offset) return null;
  // This machine's clock is finer, so it counts wherever the headers allow it. Else the clock
  // errs towards less time, which never makes a submission late.
  const now = Date.now() + (offset.min <= 0 && offset.max >= 0 ? 0 : Math.min(offset.max, offset.min + 1000));
  const left = Date.parse(clock.getAttribute("data-countdown") ?? "") - now;
  const seconds = Math.max(0, Math.floor(left / 1000));
  const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
  const text = [Math.floor(seconds / 3600), ...parts].join(":");
  if (clock.textContent !== text) clock.textContent = text;
  return left;
}

/** How many messages were read, if the browser's storage is switched off. */
let readInPage = 0;

/** @param {Element} heading @param {string} name */
const data = (heading, name) => heading.firstElementChild?.getAttribute(`data-${name}`) ?? "";

/** Shows how many messages are unread, and the latest of them. @param {Element} heading @param {boolean} [markRead] */
function showUnread(heading, markRead) {
  const count = Number(data(heading, "messages"));
  const isListed = data(heading, "tab") === "clarifications" && !document.hidden;
  if (markRead || isListed) readInPage = count;
  try {
    const key = data(heading, "storage");
    readInPage = Math.max(readInPage, Number(localStorage.getItem(key)));
    if (readInPage > 0) localStorage.setItem(key, String(readInPage));
  } catch {
    // Without storage, messages are unread again on the next page.
  }
  const unread = Math.max(0, count - readInPage);
  for (const part of heading.querySelectorAll("[data-unread], [data-news]")) part.toggleAttribute("hidden", unread === 0);
  heading.querySelector("[data-unread] > :last-child")?.replaceChildren(String(unread));
  document.title = (unread > 0 ? `(${unread}) ` : "") + document.title.replace(/^\(\d+\) /, "");
}

/** @param {Element} heading @param {string} html */
function update(heading, html) {
  const [stage, messages] = [data(heading, "stage"), data(heading, "messages")];
  redraw(heading, html);
  tick(heading);
  showUnread(heading);
  if (Number(data(heading, "messages")) > Number(messages)) {
    announce(heading.querySelector("[data-news-text]")?.textContent ?? "");
  }
  // The overview has the problems from the start on. No other page is reloaded, for it may hold a draft.
  if (data(heading, "stage") !== stage && data(heading, "tab") === "overview") {
    location.replace(data(heading, "address").replace(/\/live\?.*/, ""));
  }
}

/** @param {Element} heading */
async function watch(heading) {
  for (let isFirst = true; ; isFirst = false) {
    // A browser allows a site six connections, so a tab holds at most one, and a hidden tab none.
    const waits = !isFirst && !document.hidden && !document.querySelector("[data-poll]");
    const stamp = data(heading, "stamp");
    const sent = Date.now();
    const answer = await fetchFragment(data(heading, "address") + (waits ? `&after=${stamp}` : ""), waits);
    if (answer) synchronize(answer.date, sent);
    if (answer?.ok && !answer.text.includes(`data-stamp="${stamp}"`)) update(heading, answer.text);
    const left = tick(heading) ?? SHORT_POLL_MS;
    await pause(answer?.ok && (waits || isFirst) ? 0 : Math.min(SHORT_POLL_MS, Math.max(left, 1000)));
  }
}

/** The table of a scoreboard is the same for all viewers, so it does not say which row is theirs. */
function markOwnRow() {
  const id = document.querySelector("[data-own-row]")?.getAttribute("data-own-row");
  if (id) document.getElementById(id)?.setAttribute("aria-current", "true");
}

export function startContestHeading() {
  const heading = document.getElementById("contest-heading");
  if (!heading) return;
  markOwnRow();
  document.addEventListener("redraw", markOwnRow);
  showUnread(heading);
  heading.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches("[data-mark-read]"))) return;
    showUnread(heading, true);
    document.getElementById("main")?.focus({ preventScroll: true });
  });
  addEventListener("storage", () => showUnread(heading));
  document.addEventListener("visibilitychange", () => showUnread(heading));
  setInterval(() => tick(heading), TICK_MS);
  watch(heading);
}
