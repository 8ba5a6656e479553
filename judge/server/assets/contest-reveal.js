// Plays the steps of the ceremony, which the server has computed: a `template` element each.

import { announce } from "./live.js";

const MOVE_MS = 900;
/** How far down the screen the current team is kept, since the action is above it. */
const CURRENT_ROW_HEIGHT = 0.75;

/** @template {Element} T @param {string} selector @param {new () => T} kind @returns {T} */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

const stage = find("#reveal", HTMLElement);
const body = find("#reveal tbody", HTMLTableSectionElement);
const slider = find("#reveal-step", HTMLInputElement);
const steps = [...stage.querySelectorAll("template")];
/** For each step that was taken, what takes it back. @type {(() => void)[]} */
const taken = [];
/** A live collection of rows is slow to index after each change. */
const rows = [...body.rows];

/** @param {HTMLTemplateElement} step */
const rowOf = (step) => find(`#${step.dataset.row}`, HTMLTableRowElement);

/** The cell of `row` that a step reveals. @param {HTMLTableRowElement} row @param {HTMLTemplateElement} step */
function cellOf(row, step) {
  const label = step.content.lastElementChild?.getAttribute("data-label");
  return [...row.cells].find((cell) => label && cell.dataset.label === label);
}

/** @param {HTMLTableRowElement} row @param {number} position */
function move(row, position) {
  rows.splice(rows.indexOf(row), 1);
  body.insertBefore(row, rows[position] ?? null);
  rows.splice(position, 0, row);
}

/** Takes a step, and returns what takes it back. @param {HTMLTemplateElement} step */
function take(step) {
  const row = rowOf(step);
  const cell = cellOf(row, step);
  if (!cell) {
    row.classList.add("is-final");
    return () => row.classList.remove("is-final");
  }
  const before = { cells: [...row.cells], position: rows.indexOf(row), order: row.dataset.order };
  const replacements = [...step.content.children];
  for (const [index, old] of [...row.querySelectorAll(".total"), cell].entries()) {
    old.replaceWith(replacements[index]?.cloneNode(true) ?? old);
  }
  row.dataset.order = step.dataset.order;
  move(row, Number(step.dataset.position));
  return () => {
    row.replaceChildren(...before.cells);
    row.dataset.order = before.order;
    move(row, before.position);
  };
}

/** Numbers the rows. Those with the same `order` tie, and a guest has no place. */
function showRanks() {
  let [count, rank, order] = [0, 0, ""];
  for (const row of rows) {
    const place = row.querySelector(".place");
    if (!place) continue;
    count++;
    if (row.dataset.order !== order) [rank, order] = [count, row.dataset.order ?? ""];
    if (place.textContent !== String(rank)) place.textContent = String(rank);
    place.setAttribute("data-place", Number(row.querySelector(".total")?.textContent) > 0 ? String(rank) : "");
  }
}

/** Marks the team and the cell that come next, and scrolls to them. @param {ScrollBehavior} behavior */
function showCurrent(behavior) {
  stage.querySelector("[aria-current]")?.removeAttribute("aria-current");
  for (const cell of stage.querySelectorAll(".is-next")) cell.classList.remove("is-next");
  const step = steps[taken.length];
  const row = step ? rowOf(step) : rows[0];
  if (!row) return;
  row.setAttribute("aria-current", "true");
  if (step) cellOf(row, step)?.classList.add("is-next");
  stage.scrollTo({ top: row.offsetTop - stage.clientHeight * CURRENT_ROW_HEIGHT, behavior });
}

/** @param {number} wanted How many steps are to have been taken. */
function goTo(wanted) {
  const target = Math.max(0, Math.min(wanted, steps.length));
  const step = target === taken.length + 1 ? steps[taken.length] : undefined;
  const isAnimated = step !== undefined && !matchMedia("(prefers-reduced-motion)").matches;
  const tops = new Map(isAnimated ? rows.map((row) => [row, row.offsetTop]) : []);
  while (taken.length > target) taken.pop()?.();
  for (const next of steps.slice(taken.length, target)) taken.push(take(next));
  showRanks();
  const moves = [...tops].map(([row, top]) => ({ row, distance: top - row.offsetTop }));
  for (const { row, distance } of moves.filter((it) => it.distance !== 0)) {
    // The team that moves passes in front of the others.
    const zIndex = step && row === rowOf(step) ? 1 : 0;
    const frames = [distance, 0].map((y) => ({ translate: `0 ${y}px`, zIndex }));
    row.animate(frames, { duration: MOVE_MS, easing: "ease-in-out" });
  }
  showCurrent(isAnimated ? "smooth" : "instant");
  slider.value = String(target);
  if (step) announce([...rowOf(step).querySelectorAll(".rank, .team, .total")].map((cell) => cell.textContent).join(", "));
}

/** Keeps the step in the address, so that a reload in the ceremony loses nothing. */
const remember = () => history.replaceState(null, "", `#${taken.length}`);

const next = () => goTo(taken.length + 1);
const back = () => goTo(taken.length - 1);

function skip() {
  const pending = steps.findIndex((step, index) => index >= taken.length && step.content.hasChildNodes());
  goTo(pending < 0 ? steps.length : pending);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else stage.requestFullscreen().then(() => stage.focus());
}

/** A presenter's remote sends the page keys. @type {Record<string, () => void>} */
const KEYS = { " ": next, ArrowRight: next, PageDown: next, ArrowLeft: back, PageUp: back, s: skip, f: toggleFullScreen };

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
for (const [id, action] of Object.entries({ next, back, skip, screen: toggleFullScreen })) {
  find(`#reveal-${id}`, HTMLButtonElement).addEventListener("click", action);
}
body.addEventListener("click", next);
slider.addEventListener("input", () => goTo(Number(slider.value)));
// Browsers limit how often the address may change, so a held key changes it once.
for (const event of ["keyup", "click", "change"]) document.addEventListener(event, remember);
addEventListener("resize", () => showCurrent("instant"));
document.addEventListener("fullscreenchange", () => showCurrent("instant"));

stage.style.setProperty("--problems", String(stage.querySelectorAll("thead .cell").length));
slider.max = String(steps.length);
goTo(Number.parseInt(location.hash.slice(1), 10) || 0);
