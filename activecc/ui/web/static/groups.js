// A card for each group. Cards last from one answer to the next, so that typing is not disturbed.
import { isInside, picture } from "./api.js";
import { nameBox } from "./names.js";
import { button, counted, groupLabel, make, quiet, recordLine } from "./records.js";
import { $, inspectRow } from "./shell.js";

export const sizeOf = (group, isExact) => (isExact ? "" : "about ") + counted(group.size, "row");

const MOST_SUBGROUPS = 6;
const cards = new Map();

// `page` gives the actions send, refresh, open, move and refine.
export function drawGroups(overview, page) {
  const ids = new Set(overview.clusters.map((cluster) => cluster.id));
  for (const [id, { element }] of cards) {
    if (!ids.has(id) && cards.delete(id)) element.remove();
  }
  overview.clusters.forEach((cluster, position) => {
    if (!cards.has(cluster.id)) {
      cards.set(cluster.id, card(cluster, page));
      $("cards").insertBefore(cards.get(cluster.id).element, $("cards").children[position]);
    }
    cards.get(cluster.id).update(cluster, overview.exact);
  });
  $("more-groups").hidden = overview.clusters.length >= overview.cluster_count;
}

function card(cluster, page) {
  const naming = nameBox(cluster, page);
  const body = make("div");
  const size = make("span", { className: "size quiet" });
  const open = button("Open", () => page.open({ cluster: cluster.id }), { ariaLabel: `Open group ${cluster.id}` });
  const refine = button("", () => page.refine(cluster.id), { className: "plain refine" });
  const element = make("article", { className: "group card" }, naming.element, make("div", { className: "bar" }, size, open), body, !isInside && refine);
  element.dataset.cluster = cluster.id;
  let drawn;

  const members = (title, records) => records.length > 0 && [
    make("h3", {}, title),
    make("div", { className: "members" }, records.map((record) =>
      button(recordLine(record, picture, false), () => inspectRow(record.row, page.move)))),
  ];

  const subgroups = (parts) => parts.length > 0 && [
    make("h3", {}, counted(parts.length, "sub-group")),
    parts.slice(0, MOST_SUBGROUPS).map((part) => make("div", { className: "bar subgroup" },
      groupLabel({ ...part, suggestion: "Unnamed" }), quiet(counted(part.size, "row")))),
    parts.length > MOST_SUBGROUPS && quiet(`and ${parts.length - MOST_SUBGROUPS} smaller`),
  ];

  function update(next, isExact) {
    naming.update(next);
    size.textContent = sizeOf(next, isExact);
    refine.textContent = next.refined ? "Open its sub-groups" : "Sort into sub-groups";
    const rows = JSON.stringify([next.typical, next.doubtful, next.subgroups]);
    if (rows !== drawn) body.replaceChildren(make("div", {}, members("Typical", next.typical), members("Doubtful", next.doubtful), subgroups(next.subgroups)));
    drawn = rows;
  }

  return { element, update };
}
