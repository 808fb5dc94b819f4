// The page of a session that finds duplicates.
import { get, post } from "./api.js";
import { countOn, overview, part, refresh, start, step } from "./driver.js";
import { counted, make, quiet } from "./records.js";
import { say, showTab } from "./shell.js";
import { onTyping, thingList } from "./things.js";

const list = thingList({
  list: (wanted) => post("things", wanted),
  pair: (i, j) => get("pair", { i, j }),
  step,
  complain: (text) => say(text, { isError: true }),
});
part("things").append(list.element);

// The box grows to the longest records so far and never shrinks, so that its buttons seldom move.
function drawState() {
  const box = part("asking"), records = /** @type {HTMLElement} */ (box.querySelector(".records"));
  const lacking = records.scrollHeight - records.clientHeight;
  if (lacking > 0) box.style.setProperty("--needed", `${box.offsetHeight + lacking + 1}px`);
}

/** @param {boolean} isHeld */
function drawOverview(isHeld) {
  const { counts } = overview;
  part("counts").classList.toggle("outdated", !counts);
  if (!counts) return null;
  const doubtful = counts.doubtful > 0 ? `${counts.doubtful.toLocaleString("en")} of ${counted(counts.groups, "group")} in doubt` : "No group is in doubt";
  part("counts").replaceChildren(
    make("p", { className: "figure" }, counts.duplicates > 0 ? counted(counts.duplicates, "duplicate") : "No duplicates"),
    make("p", {}, `${counted(counts.things + counts.duplicates, "row")} are ${counted(counts.things, "thing")}.`),
    ...counts.lists.map((/** @type {{ name: string, rows: number, matched: number }} */ { name, rows, matched }) =>
      make("p", { className: "quiet" }, make("bdi", {}, name), `: ${matched.toLocaleString("en")} of ${rows.toLocaleString("en")} found a partner.`)),
    quiet(counts.groups > 0 && `${doubtful}.`, make("span", { className: "since" }, " Counted again when you pause.")));
  countOn("things", counts.duplicates);
  return list.load(isHeld);
}

const search = /** @type {HTMLInputElement} */ (part("search"));
onTyping(search, async (text) => {
  showTab("things");
  await list.turn({ text });
  part("details").scrollIntoView();
});
search.onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
  if (["Enter", "Escape"].includes(key)) setTimeout(() => search.blur());
};

await start({ actions: {}, hasChoices: false, drawState, drawOverview });
if (overview?.exact === false) refresh({ exact: true });
