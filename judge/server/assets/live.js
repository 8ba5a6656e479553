// Keeps a fragment of a page up to date. The server renders the fragment, whose `data-poll` is the
// URL of a long poll for the next one.

import { startReplays } from "./replay.js";
import { text } from "./texts.js";
import { showTimes } from "./times.js";

/** Makes the server answer with a fragment, and with errors in plain text. */
export const FETCH_HEADERS = { "Judge-Script": "1" };

const MIN_PAUSE_MS = 80;
const MAX_PAUSE_MS = 5000;
/** This is longer than the server holds a long poll. */
const REQUEST_TIMEOUT_MS = 35000;

/** The latest `poll` of each container; an earlier one then stops. @type {WeakMap<Element, object>} */
const pollers = new WeakMap();

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Has a screen reader say something. @param {string} message */
export function announce(message) {
  const announcer = document.getElementById("announcer");
  if (announcer && announcer.textContent !== message) announcer.textContent = message;
}

/** A browser allows a site six connections, which hidden tabs must not use up. */
async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** Replaces a fragment, keeping what was unfolded and where the focus was. @param {Element} container @param {string} html */
export function redraw(container, html) {
  const focusable = () => [...container.querySelectorAll("a, summary, button, [role=region]")];
  /** @param {Element} element */
  const identity = (element) => element.getAttribute("href") ?? element.ariaLabel ?? element.textContent;
  const focused = focusable().find((element) => element === document.activeElement);
  const unfolded = [...container.querySelectorAll("details[id][open]")].map((details) => details.id);
  const scrolled = container.querySelector("[role=region]")?.scrollLeft;
  container.innerHTML = html;
  if (scrolled) container.querySelector("[role=region]")?.scrollTo({ left: scrolled });
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  const successor = focused && focusable().find((element) => identity(element) === identity(focused));
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  showTimes(container);
  startReplays(container);
  container.dispatchEvent(new Event("redraw", { bubbles: true }));
  const summary = container.querySelector("[data-say]")?.textContent;
  if (summary) announce(summary);
}

/**
 * The response for a URL, or null if a retry may help.
 * @param {string} address @param {boolean} isLongPoll Whether to give the connection back when the tab is hidden.
 */
export async function fetchFragment(address, isLongPoll) {
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, REQUEST_TIMEOUT_MS);
  if (isLongPoll) document.addEventListener("visibilitychange", abort);
  try {
    const response = await fetch(address, { headers: FETCH_HEADERS, signal: request.signal });
    if (response.status >= 500 || response.status === 429) return null;
    return { ok: response.ok, date: Date.parse(response.headers.get("Date") ?? ""), text: await response.text() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
    document.removeEventListener("visibilitychange", abort);
  }
}

/**
 * Redraws `container` from `first` on, until a fragment names no next one.
 * @param {Element} container @param {string | null | undefined} first @param {() => void} [onDrawn]
 */
export async function poll(container, first, onDrawn) {
  const me = {};
  pollers.set(container, me);
  let failures = 0;
  for (let address = first; address; ) {
    await untilVisible();
    const answer = await fetchFragment(address, true);
    if (pollers.get(container) !== me) return;
    if (!answer && document.hidden) continue;
    container.setAttribute("data-cut-off", text("cut-off"));
    container.classList.toggle("is-cut-off", !answer && failures > 0);
    if (!answer) {
      await pause(Math.min(250 * 2 ** failures++, MAX_PAUSE_MS));
      continue;
    }
    if (!answer.ok) {
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: answer.text });
      container.replaceChildren(notice);
      return announce(answer.text);
    }
    failures = 0;
    redraw(container, answer.text);
    onDrawn?.();
    address = container.firstElementChild?.getAttribute("data-poll");
    await pause(Number(container.firstElementChild?.getAttribute("data-pause") ?? MIN_PAUSE_MS));
  }
}
