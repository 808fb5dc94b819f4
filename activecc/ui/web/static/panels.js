// The tabs of answers: the history, and those that are set aside.
import { picture } from "./api.js";
import { button, counted, groupLabel, make, quiet, recordLine } from "./records.js";
import { $, inspectPair, inspectRow, pickGroup } from "./shell.js";

const WORDS = new Map([[true, "Same"], [false, "Different"], [null, "Don't know"]]);
const SIGNS = new Map([[true, "="], [false, "≠"], [null, "?"]]);

// A list in which nothing moves under the pointer. While `isHeld`, an item that is gone keeps
// its place and size, and new ones wait behind a button, so a second click meets what the first did.
function steadyList(panel, goneText) {
  const list = make("div"), foot = make("div", { className: "foot" });
  const waiting = button("", () => draw(false), { className: "plain" });
  const about = quiet();
  panel.append(make("div", { className: "bar list-head" }, about, waiting), list, foot);
  let slots = new Map(), items = [];

  function draw(isHeld) {
    const fresh = new Map(items.map((item) => [item.key, item])), focused = document.activeElement.id;
    if (!isHeld || slots.size === 0) {
      slots = new Map(items.map(({ key }) => [key, slots.get(key) ?? make("div", { className: "slot" })]));
      list.replaceChildren(...slots.values());
    }
    const heights = [...slots.values()].map((slot) => isHeld && slot.firstChild && slot.getBoundingClientRect().height);
    [...slots].forEach(([key, slot], n) => {
      const item = fresh.get(key), shown = JSON.stringify(item?.data ?? null);
      slot.style.height = heights[n] ? `${heights[n]}px` : "";
      // A button that is replaced while it is held down loses its click.
      if (slot.shown !== shown) slot.replaceChildren(item ? item.draw() : make("p", { className: "gone quiet" }, goneText));
      slot.shown = shown;
    });
    const unseen = items.filter(({ key }) => !slots.has(key)).length;
    waiting.textContent = unseen ? `Show ${unseen.toLocaleString("en")} new` : "";
    if (focused && document.activeElement.id !== focused) $(focused)?.focus({ preventScroll: true });
  }

  panel.addEventListener("shown", () => draw(false));
  panel.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && draw(false));
  const isAtHand = () => panel.matches(":hover, :focus-within") || matchMedia("(hover: none)").matches;
  return (next, isHeld, remark, ...end) => {
    items = next;
    about.textContent = remark;
    foot.replaceChildren(...end.filter(Boolean));
    draw(isHeld && !panel.hidden && isAtHand());
  };
}

const showHistory = steadyList($("history"), "Withdrawn");
const showDoubts = steadyList($("doubts"), "Settled");

// `page` gives the groups, and the actions step, move, open, showFollowers and showMore.
export function drawPanels(overview, page, isHeld) {
  const entries = overview.history.map((entry) => ({ key: entry.key, data: entry, draw: () => historyLine(entry, page) }));
  showHistory(entries, isHeld,
    entries.length ? "The latest first." : "Your answers appear here, and each can be changed.",
    overview.history_count > entries.length && button("Show earlier answers", () => page.showMore("history")));

  const cards = overview.doubts.map((doubt) => ({ key: keyOf(doubt), data: doubt, draw: () => doubtCard(doubt, page) }));
  const rest = overview.doubts.reduce((left, doubt) => left - doubt.count, overview.doubt_count);
  showDoubts(cards, isHeld,
    `${overview.doubt_status} ${cards.length ? "An answer does not count while it is here." : "One that conflicts with others would appear here."}`,
    rest > 0 && button(`Show more (${counted(rest, "answer")} left)`, () => page.showMore("doubts")));
}

const keyOf = (link) => `${link.a.row}-${link.b.row}-${link.same}`;

// A change names its pair, and what the page showed of it.
function changing(page, action, link, same = null) {
  const step = { action, pair: [link.a.row, link.b.row], same, was: { same: link.same } };
  return (event) => event.detail > 1 || page.step(step);
}

function line(ends, onclick, link, ...controls) {
  const isAside = ["set aside", "partly set aside"].includes(link.status);
  const confirmed = link.confirmed_by ? `confirmed by ${link.confirmed_by}` : (link.confirmed || link.status === "confirmed") && "confirmed";
  const tag = [isAside && link.status, link.kind === "apart" ? "groups kept apart" : confirmed].filter(Boolean).join(", though ") || (link.imported && "imported");
  return make("div", { className: "link" },
    button(ends, onclick, { className: "ends", title: "Show in full" }),
    make("div", { className: "controls" }, tag && make("span", { className: "tag" }, tag), link.annotator && quiet(link.confirmed_by && "said by ", link.annotator), controls));
}

function pairLine(link, ...controls) {
  const ends = [recordLine(link.a, picture), make("b", {}, SIGNS.get(link.same)), recordLine(link.b, picture)];
  return line(ends, () => inspectPair(link.a, link.b), link, ...controls);
}

// Another person's answer cannot be changed, but it can get a second opinion.
function changers(link, page, place) {
  const choices = [...WORDS].map(([same, word]) => {
    const isSaid = link.own && same === link.same;
    const title = link.own ? "" : "Add your own answer";
    return button(word, changing(page, "revise", link, same), { id: `${place}-${same}`, ariaPressed: String(isSaid), title });
  });
  return [choices, button("Withdraw", changing(page, "retract", link), { id: `${place}-retract`, disabled: !link.own })];
}

// Nor can another person's choice be changed, but its record can be moved.
function choiceChangers(entry, page) {
  const id = `history-${entry.key}`, change = (action, cluster = null) => page.step({ action, entry: entry.number, cluster });
  const pick = () => pickGroup(`Which group does ${entry.a.name} belong to?`, page.groups(),
    (group) => change("revise-choice", group.id), { mayFound: false });
  return [
    button("Move to…", () => page.move([entry.a.row])),
    entry.own && entry.b && button("Different", () => change("revise-choice"), { id: `${id}-false`, title: "It belongs to none of the groups shown" }),
    entry.own && button("Change…", pick, { id: `${id}-change`, title: "Pick another group" }),
    button("Withdraw", () => change("retract-choice"), { id: `${id}-retract`, disabled: !entry.own }),
  ];
}

function shapingLine(entry, page) {
  const named = entry.name && `named “${entry.name}”`, { followers } = entry;
  const what = {
    move: `${counted(entry.count, "row")} moved`, merge: "Two groups merged", join: "Rows of an unnamed group joined",
    name: named ? `A group ${named}` : "A name removed", refine: "Sub-groups begun",
  }[entry.kind];
  const shown = entry.kind === "move" ? { rows: entry.rows, title: what } : { cluster: entry.group.id };
  const ends = [entry.a ? recordLine(entry.a, picture) : make("span", { className: "record", dir: "auto" }, what), make("b", {}, "→"), groupLabel(entry.group)];
  return line(ends, () => page.open(shown), entry,
    followers.length > 0 && button(`${counted(followers.length, "row")} followed`, () => page.showFollowers(followers)));
}

function historyLine(entry, page) {
  if (entry.deed) {
    const undo = button("Undo", () => page.step({ action: "undo", step: entry.step }), { disabled: entry.step === null });
    return pairLine(entry, make("span", { className: "tag" }, entry.deed), undo);
  }
  if (entry.rows) return shapingLine(entry, page);
  if (entry.kind !== "choice") return pairLine(entry, changers(entry, page, `history-${entry.key}`));
  const controls = choiceChangers(entry, page);
  if (entry.b) return pairLine(entry, controls);
  const ends = [recordLine(entry.a, picture), make("b", {}, SIGNS.get(entry.same)), quiet(entry.same === null ? "don't know" : "none of the groups shown")];
  return line(ends, () => inspectRow(entry.a.row, page.move), entry, controls);
}

function doubtCard(doubt, page) {
  const place = `doubt-${keyOf(doubt)}`, hidden = doubt.link_count - doubt.links.length;
  const confirmer = (link, id) => link.may_confirm &&
    button("Confirm", changing(page, "confirm", link, link.same), { id: `${id}-confirm` });
  const links = doubt.links.map((link) => {
    const id = `${place}-${keyOf(link)}`, isOpposite = link.a.row === doubt.a.row && link.b.row === doubt.b.row;
    return pairLine(link, isOpposite && confirmer(link, id), changers(link, page, id));
  });
  return make("article", { className: "doubt card" },
    pairLine(doubt, doubt.count > 1 && make("span", { className: "tag" }, counted(doubt.count, "answer")),
      !doubt.settled && [confirmer(doubt, place), changers(doubt, page, place)]),
    make("p", { className: doubt.confirmed ? "problem" : "quiet" }, doubt.why),
    links.length > 0 && make("div", { className: "chain" }, links, hidden > 0 && quiet(`and ${hidden} more`)));
}
