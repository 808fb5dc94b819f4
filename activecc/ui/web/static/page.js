// The page of a session that sorts rows into groups.
import { get, pageOf, post } from "./api.js";
import { drawDependence } from "./dependence.js";
import { countOn, inTurn, overview, refresh, send, showMore, start, state, step } from "./driver.js";
import { drawGroups } from "./groups.js";
import { updateMap } from "./map.js";
import { counted } from "./records.js";
import { rowsPanel } from "./rows.js";
import { selectOnly, selection } from "./selection.js";
import { $, inspectRow, pickGroup, reporting, say } from "./shell.js";

let mapEdition = Infinity;

function drawState() {
  $("inside").hidden = !state.inside;
  $("inside-what").textContent = `You are sorting ${state.inside} into sub-groups.`;
  markQuestion();
}

const showFollowers = (followers) =>
  rows.open({ rows: followers, title: "The similar rows that followed. Select any that should not have, and move them back." });

function drawOverview() {
  drawDependence(overview.dependence);
  if (overview.map > mapEdition) redrawMap(overview.map);
  countOn("groups", overview.cluster_count);
  updateMap({ labels: overview.labels, confidence: overview.confidence, groups: overview.groups });
  drawGroups(overview, page);
  rows.updateName();
  if (overview.exact) rows.reload();
}

function move(chosen) {
  const moveTo = async (target) => (await step({ action: "move", rows: chosen, target })) && selectOnly([]);
  pickGroup(`Move ${counted(chosen.length, "row")} to`, page.groups(),
    (group) => moveTo(group.id ?? group), { unnamed: () => moveTo(null) });
}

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
};
const rows = rowsPanel(page);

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

$("back").href = pageOf();
$("move").onclick = () => move([...selection.rows]);
$("more-groups").onclick = () => showMore("cards");
new IntersectionObserver(([entry]) => entry.isIntersecting && showMore("cards")).observe($("more-groups"));
start({ actions: page, hasChoices: true, drawState, drawOverview });
