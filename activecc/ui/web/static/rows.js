// The Rows tab: an opened group, the hits of a search, or rows from the map, a page at a time.
import { isInside, picture, post } from "./api.js";
import { updateMap } from "./map.js";
import { nameBox } from "./names.js";
import { button, cell, counted, groupLabel, make, quiet, zoomable } from "./records.js";
import { select, selectOnly, selection } from "./selection.js";
import { $, inspectRow, pickGroup, reporting, say, showTab } from "./shell.js";

const TYPING_MS = 200;

// `page` gives groups() and lastMerged(), and the actions step, send, refresh, move and refine.
export function rowsPanel(page) {
  let view = { order: "typical", page: 0 };  // what the server lists, with a `title` for given rows
  let naming = null, asked = 0, lastTicked = null, drawn, typing;
  const groupOf = (id) => page.groups().find((group) => group.id === id);

  const load = reporting(async () => {
    const own = ++asked;
    const listed = await post("rows", view);
    const shown = JSON.stringify([view.order, listed]);
    if (own !== asked || shown === drawn) return;
    drawn = shown;
    view.page = listed.page;
    drawTools(listed);
    $("rows-body").replaceChildren(listed.total === 0 ? quiet("No rows.") : listed.rows[0].image ? tiles(listed) : table(listed));
    drawFoot(listed);
    tick();
  });

  // A selection that is out of sight would be moved along unawares, so a new list starts afresh.
  function open(next, { selected = [], scroll = true } = {}) {
    view = { order: view.order, page: 0, ...next };
    if (!view.text) $("search").value = "";
    drawn = null;
    selectOnly(selected);
    for (const part of ["tools", "body", "foot"]) $(`rows-${part}`).replaceChildren();
    drawHead();
    if ($("rows").hidden) showTab("rows");
    else load();
    if (scroll) $("details").scrollIntoView();
  }

  function drawHead() {
    const group = groupOf(view.cluster);
    naming = group && nameBox(group, page);
    updateMap({ opened: group?.id });
    const title = view.title ?? (view.text ? `Rows with ${/["“]/.test(view.text) ? view.text : `“${view.text}”`}` : "All rows");
    const actions = [
      group && button("Merge with…", () => merge(group.id)),
      group && button("Propose a split", () => proposeSplit(group.id)),
      group && !isInside && button(group.refined ? "Open its sub-groups" : "Sort into sub-groups", () => page.refine(group.id)),
      view.isSplit && button("Split them off", splitOff, { className: "primary" }),
    ];
    if (naming) naming.accept.dataset.key = "a";
    $("rows-head").replaceChildren(naming ? naming.element : make("h2", {}, title), ...actions.filter(Boolean));
  }

  function merge(id) {
    const others = page.groups().filter((group) => group.id !== id);
    pickGroup(`Merge group ${id} with`, others, async (other) => {
      if (await page.step({ action: "merge", clusters: [id, other.id] })) open({ cluster: page.lastMerged() });
    }, { mayFound: false });
  }

  const proposeSplit = reporting(async (cluster) => {
    const rows = await post("positions", { cluster, split: true });
    if (rows.length === 0) return say("This group shows no sign of being two. You can still select rows and move them.");
    return open({ rows, title: `These would leave group ${cluster}. Untick any that should stay.`, isSplit: true }, { selected: rows });
  });

  async function splitOff({ currentTarget: pressed }) {
    const rows = [...selection.rows], stay = view.rows.filter((row) => !selection.rows.has(row));
    pressed.disabled = true;
    if (await page.step({ action: "move", rows, target: null, stay })) open({ rows, title: "The rows that were split off" });
    else pressed.disabled = false;
  }

  const selectAll = reporting(async () => {
    const own = view, rows = await post("positions", view);
    if (own === view) selectOnly(rows);
  });

  function turn(changes) {
    Object.assign(view, changes);
    load();
    if ($("details").getBoundingClientRect().top < 0) $("details").scrollIntoView();
  }

  function drawTools(listed) {
    const order = (name, label) => button(label, () => turn({ order: name, page: 0 }), { ariaPressed: String(view.order === name) });
    const partial = listed.partial === listed.total ? "Found only inside longer words."
      : `Whole words come first. Put "quotes" round a word to leave out the other ${counted(listed.partial, "row")}.`;
    $("rows-tools").replaceChildren(
      make("b", { id: "total" }, counted(listed.total, "row")),
      button("Select all", selectAll, { disabled: listed.total === 0 }),
      listed.partial > 0 ? quiet(partial) : "",
      make("div", { className: "switch" }, order("typical", "Typical first"), order("doubtful", "Doubtful first")));
  }

  function drawFoot({ page: now, pages }) {
    const go = (label, to) => button(label, () => turn({ page: to }), { disabled: to < 0 || to >= pages });
    const parts = [go("Previous", now - 1), quiet(`Page ${now + 1} of ${pages.toLocaleString("en")}`), go("Next", now + 1)];
    $("rows-foot").replaceChildren(...(pages > 1 ? parts : []));
    for (const node of $("rows-foot").querySelectorAll("button")) node.dataset.repeats = "";
  }

  function checkbox(record, listed) {
    const rows = listed.rows.map((one) => one.row);
    return make("input", {
      type: "checkbox", value: record.row, ariaLabel: `Select ${record.name}`,
      onclick({ shiftKey, target }) {
        const ends = [shiftKey && rows.includes(lastTicked) ? lastTicked : record.row, record.row].map((row) => rows.indexOf(row));
        lastTicked = record.row;
        select(rows.slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
      },
    });
  }

  const linkTo = (group) => button(groupLabel(group), () => open({ cluster: group.id }), { className: "bare" });
  const percent = (share) => (share > 0 && share < 0.01 ? "<1%" : share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);

  function table(listed) {
    const hasGroups = view.cluster === undefined;
    const heads = ["", "", ...listed.columns, ...(hasGroups ? ["Group"] : []), "Sure"];
    const lines = listed.rows.map((record) => {
      const box = checkbox(record, listed);
      const values = record.cells.map((pieces, n) => make("td", { dir: "auto", className: "value" },
        record.cells.length > 1 && make("span", { className: "column quiet" }, listed.columns[n]), cell(pieces)));
      return make("tr", { onclick: ({ target }) => target.closest("button, input") || String(getSelection()) || box.click() },
        make("td", {}, box),
        make("th", { scope: "row" }, button(cell(record.marked_name), () => inspectRow(record.row, page.move), { className: "plain", title: "Show the whole record" })),
        values, hasGroups && make("td", { className: "of" }, linkTo(record.group)),
        make("td", { className: "sure quiet" }, percent(record.confidence)));
    });
    return make("table", {}, make("thead", {}, make("tr", {}, heads.map((text) => make("th", { scope: "col" }, text)))), make("tbody", {}, lines));
  }

  function tiles(listed) {
    return make("div", { className: "tiles" }, listed.rows.map((record) => make("div", { className: "tile" },
      zoomable(record, picture, 400),
      make("label", { className: "bar" }, checkbox(record, listed), make("span", { className: "record" }, cell(record.marked_name)), quiet(percent(record.confidence))),
      view.cluster === undefined && linkTo(record.group))));
  }

  function tick() {
    for (const box of $("rows-body").querySelectorAll("[type=checkbox]")) box.checked = selection.rows.has(Number(box.value));
  }

  selection.addEventListener("change", tick);
  $("rows").addEventListener("shown", () => {
    drawHead();
    load();
  });
  $("groups").addEventListener("shown", () => updateMap({ opened: undefined }));
  const search = () => {
    clearTimeout(typing);
    const text = $("search").value.trim();
    if ($("rows").hidden || text !== (view.text ?? "")) open({ text });
  };
  $("search").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MS);
  };
  $("search").onkeydown = (event) => {
    if (event.key === "Enter") search();
    if (event.key === "Enter" || event.key === "Escape") setTimeout(() => $("search").blur());
  };

  return {
    open,
    updateName: () => naming && groupOf(view.cluster) && naming.update(groupOf(view.cluster)),
    reload: () => $("rows").hidden || load(),
  };
}
