// Ties the parts together, and keeps the requests in order.
import { drawAccuracy, hideGuesses } from "./accuracy.js";
import { get, pageOf, picture, post, whyReloaded } from "./api.js";
import { actOnce } from "./clicks.js";
import { drawDependence } from "./dependence.js";
import { drawGroups } from "./groups.js";
import { updateMap } from "./map.js";
import { drawPanels } from "./panels.js";
import { questionBox } from "./question.js";
import { counted, keyOf } from "./records.js";
import { askToFinish, drawAbout } from "./results.js";
import { rowsPanel } from "./rows.js";
import { selectOnly, selection } from "./selection.js";
import { $, inspectRow, pickGroup, reporting, say } from "./shell.js";

const PULSE_MS = 2500;
// Counting every row of large data would hold up the next answer. So it waits for a long pause,
// or until the person scrolls to the groups.
const PAUSE_MS = { atQuestion: 20_000, atGroups: 200 };
const MORE = { history: 50, cards: 48, doubts: 30 };
const IN_A_LIST = ["revise", "retract", "confirm", "revise-choice", "retract-choice"];
const MOVES = ["move", "merge"];
const WITH_UNDO = [...IN_A_LIST, ...MOVES, "name", "found", "decide"];

const wanted = { ...MORE };
let state = null, overview = null, queue = Promise.resolve(), pause;
let refreshing = Promise.resolve(), nextRefresh = null, mapEdition = Infinity;

// Each request waits for the one before, so none is dropped and each knows the latest version.
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

const showProgress = (answers) => {
  $("progress").textContent = `${counted(state.rows, "row")} · ${counted(answers, "answer")} saved`;
};

function show(next) {
  state = next;
  document.title = [state.inside, state.title, "activecc"].filter(Boolean).join(" · ");
  $("inside").hidden = !state.inside;
  $("inside-what").textContent = `You are sorting ${state.inside} into sub-groups.`;
  $("title").textContent = state.title;
  showProgress(state.answers);
  hideGuesses(Boolean(state.question?.blind));
  box.show(state.question, state.mode);
  markQuestion();
}

const showFollowers = (followers) =>
  rows.open({ rows: followers, title: "The similar rows that followed. Select any that should not have, and move them back." });

// Resolves to the state after the step, once the person has been told of it.
async function send(message) {
  clearTimeout(pause);
  const next = await inTurn(async () => {
    show(await post("step", { version: state.version, ...message }));
    return state;
  });
  const undo = WITH_UNDO.includes(message.action) && Number.isInteger(next.step) && (() => step({ action: "undo", step: next.step }));
  say(next.notice, { isError: next.refused, undo, show: next.followers?.length > 0 && (() => showFollowers(next.followers)) });
  return next;
}

// Resolves to whether the step was recorded; for a move, once the groups are redrawn.
const step = reporting(async (message) => {
  const next = await send(message);
  const isMove = MOVES.includes(message.action), isInList = IN_A_LIST.includes(message.action);
  const redrawn = refresh({ isHeld: isInList });
  if (isMove) await redrawn;
  return !next.refused;
});

// One at a time, and the calls that come meanwhile share the next one.
function refresh({ isHeld = true, exact = false, isQuiet = false } = {}) {
  if (!nextRefresh) {
    const own = nextRefresh = { isHeld, exact };
    refreshing = refreshing.then(async () => {
      nextRefresh = null;
      drawOverview(await get("overview", { ...wanted, exact: own.exact }), own.isHeld);
    }).catch((error) => isQuiet || say(error.message, { isError: true }));
  }
  nextRefresh.isHeld &&= isHeld;
  nextRefresh.exact ||= exact;
  return refreshing;
}

function drawOverview(next, isHeld) {
  overview = next;
  if (overview.notice) say(overview.notice);
  showProgress(Math.max(overview.answers, overview.version < state.version ? state.answers : 0));
  $("advice").textContent = overview.advice.message;
  $("advice").classList.toggle("stop", overview.advice.stop);
  drawAccuracy(overview.accuracy, step);
  drawDependence(overview.dependence);
  if (overview.map > mapEdition) redrawMap(overview.map);
  const counts = { groups: overview.cluster_count, history: overview.history_count, doubts: overview.doubt_count };
  for (const [tab, number] of Object.entries(counts)) {
    const badge = $(`tab-${tab}`).querySelector("b");
    badge.textContent = number.toLocaleString("en");
    badge.classList.toggle("alert", tab === "doubts" && number > overview.settled_count);
  }
  updateMap({ labels: overview.labels, confidence: overview.confidence, groups: overview.groups });
  drawGroups(overview, page);
  drawPanels(overview, page, isHeld);
  rows.updateName();
  if (overview.exact) rows.reload();
  countSoon();
}

function countSoon() {
  clearTimeout(pause);
  const place = $("details").getBoundingClientRect().top < innerHeight / 2 ? "atGroups" : "atQuestion";
  if (overview?.exact === false) pause = setTimeout(() => refresh({ exact: true, isQuiet: true }), PAUSE_MS[place]);
}

function move(chosen) {
  const moveTo = async (target) => (await step({ action: "move", rows: chosen, target })) && selectOnly([]);
  pickGroup(`Move ${counted(chosen.length, "row")} to`, page.groups(),
    (group) => moveTo(group.id ?? group), { unnamed: () => moveTo(null) });
}

function showMore(part) {
  wanted[part] += MORE[part];
  refresh({ isHeld: part === "cards", exact: overview.exact });
}

const catchUp = async () => {
  await inTurn(async () => {
    show(await get("state"));
    if (state.notice) say(state.notice);
  });
  await refresh({ exact: overview?.exact });
};

const refine = reporting(async (cluster) => {
  say("Making features for this group's rows…");
  await inTurn(() => post("step", { action: "refine", cluster }));
  say("");
  location.assign(pageOf(cluster));
});

const page = {
  step, send, move, refine, showFollowers,
  refresh: () => refresh({ exact: overview?.exact, isQuiet: true }),
  groups: () => overview?.groups ?? [],
  lastMerged: () => overview.history.find((entry) => ["merge", "join"].includes(entry.kind))?.group.id,
  open: (view) => rows.open(view),
  showMore,
};
const rows = rowsPanel(page);
const box = questionBox({ send: step, picture, say, whole: (row) => get("record", { row }), groups: () => refreshing.then(page.groups) });
$("asking").append(box.element);

const loadMap = reporting(async () => {
  const { rows: drawn, points, map } = await get("map");
  mapEdition = map;
  $("pointed").textContent = "";
  updateMap({
    rows: drawn, points,
    onPick: (row) => inspectRow(row, move),
    onSelect: (chosen) => chosen.length === 0
      ? selectOnly([])
      : rows.open({ rows: chosen, title: "From the map" }, { selected: chosen, scroll: false }),
  });
  return drawn.length;
});
let mapped = loadMap();

// Other columns count now. The old map stays until the new one is ready.
function redrawMap(edition) {
  mapEdition = edition;
  mapped = mapped.then(loadMap);
  updateMap({ asked: [] });
  markQuestion();
}

async function markQuestion() {
  const { question } = state, count = await mapped;
  if (question !== state.question || !count) return;
  $("map-hint").textContent = `${count < state.rows ? `A sample of ${counted(count, "row")}. ` : ""}Draw round points to select them.`;
  const ends = question && !question.sides && { i: (question.a ?? question.record).row, j: (question.b ?? question.record).row };
  const asked = ends ? await get("places", ends).catch(() => []) : [];
  if (question === state.question) updateMap({ asked });
}

// What others do shows in the panels. It never changes the question that is being read.
async function pulse() {
  if (!$("finished").hidden) return;
  if (overview && !document.hidden) {
    const beat = await queue.then(() => refreshing).then(() => get("pulse")).catch(() => null);
    if (beat?.notice) say(beat.notice);
    if (beat && beat.stamp !== overview.stamp) await refresh({ isQuiet: true });
  }
  setTimeout(pulse, PULSE_MS);
}

actOnce(document.body);
$("back").href = pageOf();
addEventListener("scroll", countSoon);
$("move").onclick = () => move([...selection.rows]);
$("finish").onclick = () => askToFinish(inTurn);
$("more-groups").onclick = () => showMore("cards");
new IntersectionObserver(([entry]) => entry.isIntersecting && showMore("cards")).observe($("more-groups"));

document.addEventListener("keydown", (event) => {
  // A held Enter would press the focused button again and again.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const key = keyOf(event);
  if (!key || $("work").hidden || document.querySelector("dialog[open]") || box.press(event)) return;
  const target = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key && node.checkVisibility());
  if (!target && key !== "/") return;
  event.preventDefault();
  if (target) target.click();
  else $("search").select();
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && $("finished").hidden) reporting(catchUp)();
});

reporting(async () => drawAbout(await get("about")))();
const reloaded = whyReloaded();
if (reloaded) say(reloaded);
reporting(catchUp)().then(pulse);
