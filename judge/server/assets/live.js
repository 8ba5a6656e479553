// Keeps a part of a page up to date. The server draws the part, and names in its `data-poll` the
// address of the next one; that request is answered when there is news.

import { startReplays } from "./replay.js";
import { showTimes } from "./times.js";

/** Makes the server answer with a part of a page, and with errors in plain text. */
export const BY_SCRIPT = { "Judge-Script": "1" };

const SHORTEST_PAUSE = 80;
const LONGEST_PAUSE = 5000;
/** Longer than the server holds a request back. */
const PATIENCE = 35000;

/** The latest `follow` of each place; an earlier one gives way. @type {WeakMap<Element, object>} */
const followers = new WeakMap();

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Has a screen reader say something. @param {string} text */
export function announce(text) {
  const announcer = document.getElementById("announcer");
  if (announcer && announcer.textContent !== text) announcer.textContent = text;
}

/** A browser allows a site six connections, which tabs out of sight must not use up. */
async function inSight() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** Replaces a part, keeping what was unfolded and where the focus was. @param {Element} place @param {string} html */
function redraw(place, html) {
  const focusable = () => [...place.querySelectorAll("a, summary")];
  /** @param {Element} element */
  const identity = (element) => element.getAttribute("href") ?? element.textContent;
  const focused = focusable().find((element) => element === document.activeElement);
  const unfolded = [...place.querySelectorAll("details[id][open]")].map((details) => details.id);
  place.innerHTML = html;
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  const successor = focused && focusable().find((element) => identity(element) === identity(focused));
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  showTimes(place);
  startReplays(place);
  const summary = place.querySelector("[data-say]")?.textContent;
  if (summary) announce(summary);
}

/** The answer at an address, or null if asking again may help. @param {string} address */
async function ask(address) {
  try {
    const response = await fetch(address, { headers: BY_SCRIPT, signal: AbortSignal.timeout(PATIENCE) });
    if (response.status >= 500 || response.status === 429) return null;
    return { ok: response.ok, text: await response.text() };
  } catch {
    return null;
  }
}

/**
 * Redraws `place` from `first` on, until a part names no next one.
 * @param {Element} place @param {string | null | undefined} first @param {() => void} [onDrawn]
 */
export async function follow(place, first, onDrawn) {
  const me = {};
  followers.set(place, me);
  let failures = 0;
  for (let address = first; address; ) {
    await inSight();
    const answer = await ask(address);
    if (followers.get(place) !== me) return;
    place.classList.toggle("is-cut-off", !answer && failures > 0);
    if (!answer) {
      await pause(Math.min(250 * 2 ** failures++, LONGEST_PAUSE));
      continue;
    }
    if (!answer.ok) {
      const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: answer.text });
      place.replaceChildren(notice);
      return announce(answer.text);
    }
    failures = 0;
    redraw(place, answer.text);
    onDrawn?.();
    address = place.firstElementChild?.getAttribute("data-poll");
    await pause(Number(place.firstElementChild?.getAttribute("data-pause") ?? SHORTEST_PAUSE));
  }
}
