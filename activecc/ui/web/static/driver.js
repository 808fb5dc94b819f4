// What the page does for any session: it asks, keeps the requests in order, and lists the answers.
import { drawAccuracy, hideGuesses } from "./accuracy.js";
import { get, picture, post, whyReloaded } from "./api.js";
import { actOnce } from "./clicks.js";
import { drawPanels } from "./panels.js";
import { questionBox } from "./question.js";
import { counted, keyOf } from "./records.js";
import { askToFinish, drawAbout } from "./results.js";
import { $, reporting, say } from "./shell.js";

/**
 * @typedef {Record<string, any>} Json
 * @typedef {object} Face what one kind of page adds
 * @property {Json} actions those of the lists of answers, beside `step` and `showMore`
 * @property {boolean} hasChoices
 * @property {() => void} drawState
 * @property {(isHeld: boolean) => unknown} drawOverview
 */

const PULSE_MS = 2500;
// Counting every row of large data would hold up the next answer. So it waits for a long pause,
// or until the person scrolls to the groups.
const PAUSE_MS = { atQuestion: 20_000, atGroups: 200 };
const MORE = { history: 50, cards: 48, doubts: 30 };
const IN_A_LIST = ["revise", "retract", "confirm", "revise-choice", "retract-choice"];
const ON_THINGS = ["take-out", "join", "keep"];
const MOVES = ["move", "merge", ...ON_THINGS];
const WITH_UNDO = [...IN_A_LIST, ...MOVES, "name", "found", "decide"];

/** @type {Json} the latest from the server, as is the `overview` */
export let state;
/** @type {Json} */
export let overview;
/** @type {Face} */
let face;
/** @type {ReturnType<typeof questionBox>} */
let box;
/** @type {{ isHeld: boolean, exact: boolean } | null} */
let nextRefresh = null;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @type {Promise<unknown>} */
let refreshing = Promise.resolve();
let pause = 0;
const wanted = { ...MORE };

export const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ ($(id));

/**
 * Each request waits for the one before, so none is dropped and each knows the latest version.
 * @template T
 * @param {() => Promise<T>} work
 */
export function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/** @param {number} answers */
function showProgress(answers) {
  part("progress").textContent = `${counted(state.rows, "row")} · ${counted(answers, "answer")} saved`;
}

/** @param {Json} next */
function show(next) {
  state = next;
  document.title = [state.inside, state.title, "activecc"].filter(Boolean).join(" · ");
  part("title").textContent = state.title;
  showProgress(state.answers);
  hideGuesses(Boolean(state.question?.blind));
  box.show(state.question, state.mode);
  face.drawState();
}

/**
 * Resolves to the state after the step, once the person has been told of it.
 * @param {Json} message
 */
export async function send(message) {
  clearTimeout(pause);
  const next = await inTurn(async () => {
    show(await post("step", { version: state.version, ...message }));
    return state;
  });
  /** @type {Json} */
  const offers = {
    undo: WITH_UNDO.includes(message.action) && Number.isInteger(next.step) && (() => step({ action: "undo", step: next.step })),
    show: next.followers?.length > 0 && (() => face.actions.showFollowers(next.followers)),
  };
  say(next.notice, { isError: next.refused, ...offers });
  return next;
}

/** @type {(message: Json) => Promise<boolean>} whether it was recorded; for a move, once the groups are redrawn */
export const step = reporting(async (/** @type {Json} */ message) => {
  const next = await send(message);
  const redrawn = refresh({ isHeld: IN_A_LIST.includes(message.action), exact: ON_THINGS.includes(message.action) });
  if (MOVES.includes(message.action)) await redrawn;
  return !next.refused;
});

// One at a time, and the calls that come meanwhile share the next one.
export function refresh({ isHeld = true, exact = false, isQuiet = false } = {}) {
  if (!nextRefresh) {
    const own = nextRefresh = { isHeld, exact };
    refreshing = refreshing.then(async () => {
      nextRefresh = null;
      await drawOverview(await get("overview", { ...wanted, exact: own.exact }), own.isHeld);
    }).catch((error) => isQuiet || say(error.message, { isError: true }));
  }
  nextRefresh.isHeld &&= isHeld;
  nextRefresh.exact ||= exact;
  return refreshing;
}

/**
 * @param {string} tab
 * @param {number} number
 */
export function countOn(tab, number, isAlert = false) {
  const badge = /** @type {HTMLElement} */ (part(`tab-${tab}`).querySelector("b"));
  badge.textContent = number.toLocaleString("en");
  badge.classList.toggle("alert", isAlert);
}

/**
 * @param {Json} next
 * @param {boolean} isHeld
 */
function drawOverview(next, isHeld) {
  overview = next;
  if (overview.notice) say(overview.notice);
  showProgress(Math.max(overview.answers, overview.version < state.version ? state.answers : 0));
  part("advice").textContent = overview.advice.message;
  part("advice").classList.toggle("stop", overview.advice.stop);
  drawAccuracy(overview.accuracy, step);
  if (overview.history) {
    countOn("history", overview.history_count);
    countOn("doubts", overview.doubt_count, overview.doubt_count > overview.settled_count);
    drawPanels(overview, { step, showMore, ...face.actions }, isHeld);
  }
  countSoon();
  return face.drawOverview(isHeld);
}

function countSoon() {
  clearTimeout(pause);
  const place = part("details").getBoundingClientRect().top < innerHeight / 2 ? "atGroups" : "atQuestion";
  if (overview?.exact === false) pause = setTimeout(() => refresh({ exact: true, isQuiet: true }), PAUSE_MS[place]);
}

/** @param {keyof typeof MORE} list */
export function showMore(list) {
  wanted[list] += MORE[list];
  refresh({ isHeld: list === "cards", exact: overview.exact });
}

async function catchUp() {
  await inTurn(async () => {
    show(await get("state"));
    if (state.notice) say(state.notice);
  });
  await refresh({ exact: overview?.exact });
}

// What others do shows in the panels. It never changes the question that is being read.
async function pulse() {
  if (!part("finished").hidden) return;
  if (overview && !document.hidden) {
    const beat = await queue.then(() => refreshing).then(() => get("pulse")).catch(() => null);
    if (beat?.notice) say(beat.notice);
    if (beat && beat.stamp !== overview.stamp) await refresh({ isQuiet: true });
  }
  setTimeout(pulse, PULSE_MS);
}

/** @param {KeyboardEvent} event */
function press(event) {
  // A held Enter would press the focused button again and again.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const key = keyOf(event);
  if (!key || part("work").hidden || document.querySelector("dialog[open]") || box.press(event)) return;
  const keyed = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-key]")]);
  const target = keyed.find((node) => node.dataset.key === key && node.checkVisibility());
  if (!target && key !== "/") return;
  event.preventDefault();
  if (target) target.click();
  else /** @type {HTMLInputElement} */ (part("search")).select();
}

/**
 * Resolves once the page is drawn.
 * @param {Face} given
 */
export async function start(given) {
  face = given;
  const whole = (/** @type {number} */ row) => get("record", { row });
  box = questionBox({ send: step, picture, say, whole, groups: () => refreshing.then(face.actions.groups), hasChoices: face.hasChoices });
  part("asking").append(box.element);
  actOnce(document.body);
  addEventListener("scroll", countSoon);
  part("finish").onclick = () => askToFinish(inTurn);
  document.addEventListener("keydown", press);
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && part("finished").hidden) reporting(catchUp)();
  });

  reporting(async () => drawAbout(await get("about")))();
  const reloaded = whyReloaded();
  if (reloaded) say(reloaded);
  await reporting(catchUp)();
  pulse();
}
