// The list of duplicates, a page at a time, and what a person can do to it. This module needs no server.
import { bothRecords, graded, named } from "./pairs.js";
import { button, counted, make, quiet } from "./records.js";

/**
 * @typedef {import("./pairs.js").Named & { digest: string, other: number, doubtful: boolean, cells: import("./pairs.js").Graded[] }} Row
 * @typedef {{ row: number, size: number, sure: string, doubtful: boolean, certain: boolean, unlisted: number, rows: Row[] }} Thing
 * @typedef {{ total: string, page: number, pages: number, columns: string[], things: Thing[] }} Listed
 * @typedef {{ text?: string, like?: number, largest_first?: boolean, page?: number, opened?: number, opened_rows?: number }} Wanted
 * @typedef {object} Link
 * @property {(wanted: Wanted) => Promise<Listed>} list
 * @property {(i: number, j: number) => Promise<any>} pair
 * @property {(message: object) => Promise<unknown>} step
 * @property {(text: string) => void} complain
 * @typedef {{ onThing: (thing: Thing) => unknown, onRow: (row: Row, thing: Thing) => unknown }} Controls
 */

const TYPING_MS = 200;
const MORE_ROWS = 50;

/**
 * Call `search` when the person pauses in typing.
 * @param {HTMLInputElement} input
 * @param {(text: string) => void} search
 */
export function onTyping(input, search) {
  let typing = 0;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => search(input.value.trim()), TYPING_MS);
  });
}

/**
 * Pages of things. `describe` gives what stands above them.
 * @param {Link} link
 * @param {Wanted} wanted
 * @param {Controls} controls
 * @param {(listed: Listed, wanted: Wanted) => unknown} describe
 */
function pages(link, wanted, controls, describe) {
  const head = make("div", { className: "bar things-head" }), body = make("div", {}, quiet("Loading…"));
  const foot = make("div", { className: "bar things-foot" });
  const element = make("div", { className: "things" }, head, body, foot);
  const news = button("Show what has changed", () => load(), { className: "plain news" });
  let asked = 0, drawn = "";

  /** While `isHeld`, nothing moves under the pointer. */
  async function load(isHeld = false) {
    const own = ++asked;
    const listed = await link.list(wanted).catch((error) => link.complain(error.message));
    const shown = JSON.stringify([wanted.text, wanted.largest_first, listed]);
    if (!listed || own !== asked || shown === drawn) return;
    if (isHeld && drawn && body.matches(":hover, :focus-within")) return head.firstChild.after(news);
    [drawn, wanted.page] = [shown, listed.page];
    head.replaceChildren(...make("div", {}, describe(listed, wanted)).childNodes);
    // Ticks outlast the unfolding of their group.
    const boxes = () => /** @type {HTMLInputElement[]} */ ([...body.querySelectorAll("[type=checkbox]")]);
    const ticked = new Set(boxes().filter((box) => box.checked).map((box) => box.name + box.value));
    body.replaceChildren(listed.things.length > 0 ? table(listed) : "");
    for (const box of boxes()) box.checked = ticked.has(box.name + box.value);
    const go = (/** @type {string} */ label, /** @type {number} */ page) => {
      const node = button(label, () => turn({ page }), { disabled: page < 0 || page >= listed.pages });
      node.dataset.repeats = "";
      return node;
    };
    const place = quiet(`Page ${(listed.page + 1).toLocaleString("en")} of ${listed.pages.toLocaleString("en")}`);
    foot.replaceChildren(...(listed.pages > 1 ? [go("Previous", listed.page - 1), place, go("Next", listed.page + 1)] : []));
  }

  /** @param {Wanted} changes */
  async function turn(changes) {
    Object.assign(wanted, { page: 0, ...changes });
    await load();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  /** @param {Listed} listed */
  function table({ columns, things }) {
    const across = (/** @type {unknown[]} */ ...content) => make("tr", { className: "across" },
      make("td", { colSpan: columns.length + 2 }, make("div", { className: "bar" }, content)));
    const line = (/** @type {Row} */ row, /** @type {Thing} */ thing) => make("tr", { className: row.doubtful ? "member doubtful" : "member" },
      make("th", { scope: "row" }, named(row)),
      row.cells.map((pieces) => make("td", { dir: "auto", className: "value" }, pieces.length > 0 && graded(pieces))),
      make("td", { className: "acts" }, controls.onRow(row, thing)));
    const more = (/** @type {Thing} */ { row, rows, unlisted }) => button(`Show ${unlisted > MORE_ROWS ? "more of the" : "the"} other ${counted(unlisted, "row")}`, () => {
      Object.assign(wanted, { opened: row, opened_rows: rows.length + MORE_ROWS });
      load();
    }, { className: "plain" });
    const bodies = things.map((thing) => make("tbody", { className: "thing" },
      across(make("b", {}, thing.size > 1 ? counted(thing.size, "row") : "On its own"),
        make("span", { className: thing.doubtful ? "sure doubtful" : "sure" }, thing.sure), controls.onThing(thing)),
      thing.rows.map((row) => line(row, thing)), thing.unlisted > 0 && across(more(thing))));
    return make("table", {}, make("thead", {}, make("tr", {}, ["", ...columns, ""].map((name) => make("th", { scope: "col" }, name)))), bodies);
  }

  return { element, load, turn };
}

/** @param {Link} link */
export function thingList(link) {
  const act = (/** @type {string} */ action, /** @type {number[][]} */ ...things) => link.step({ action, things });

  /**
   * @param {string} title
   * @param {unknown[]} content
   */
  function openDialog(title, ...content) {
    const dialog = make("dialog", { className: "about-things", ariaLabel: title, onclose: () => dialog.remove() },
      make("div", { className: "bar" }, make("h2", {}, title), button("Close", () => dialog.close())), content);
    list.element.closest(".acc").append(dialog);
    dialog.showModal();
    return dialog;
  }

  /** @param {Row} row */
  async function explain({ row, other }) {
    const pair = await link.pair(Math.min(row, other), Math.max(row, other)).catch((error) => link.complain(error.message));
    if (pair) openDialog("Why these are thought to match", bothRecords(pair, null));
  }

  /** @param {Thing} thing */
  function join(thing) {
    const joining = (/** @type {Thing} */ other) => () => {
      dialog.close();
      act("join", [thing.row, thing.size], [other.row, other.size]);
    };
    const others = pages(link, { like: thing.row },
      { onThing: (other) => button("Join", joining(other), { className: "join" }), onRow: () => null },
      ({ things, total }, { text }) => quiet(text ? `${total} found` : things.length > 0 ? "The most alike come first." : "No other row is like it."));
    const input = make("input", { type: "search", placeholder: "Search all rows", ariaLabel: "Search all rows", maxLength: 1000 });
    onTyping(input, (text) => others.turn({ text }));
    const [first] = thing.rows;
    const subject = make("p", { className: "subject", dir: "auto" }, named(first), " ", first.digest, thing.size > 1 && quiet(` and ${thing.size - 1} more`));
    const dialog = openDialog("What else is the same thing?", subject, input, others.element);
    input.focus();
    others.load();
  }

  /** @type {Controls} */
  const controls = {
    onThing: (thing) => [
      button("Take out together", (/** @type {{ target: HTMLElement }} */ { target }) => {
        const ticked = /** @type {HTMLInputElement[]} */ ([...target.closest(".thing")?.querySelectorAll(":checked") ?? []]);
        act("take-out", ...ticked.map((box) => [Number(box.value), thing.size]));
      }, { className: "together", title: "The ticked rows are a thing of their own" }),
      thing.size > 1 && !thing.certain && !thing.unlisted &&
        button("Confirm", () => act("keep", [thing.row, thing.size]), { title: "These rows are one thing" }),
      button("Join…", () => join(thing), { title: "Find other rows that are this thing" }),
    ],
    onRow: (row, thing) => thing.size > 1 && [
      button("Why?", () => explain(row), { className: "plain", ariaLabel: `Why ${row.name} is here` }),
      button("Take out", () => act("take-out", [row.row, thing.size]), { className: "plain", ariaLabel: `Take out ${row.name}` }),
      thing.size > 3 && make("input", { type: "checkbox", name: `${thing.row}-${thing.size}-`, value: row.row, ariaLabel: `Select ${row.name}`, title: "Tick several rows to take them out together" }),
    ],
  };

  /** @type {(listed: Listed, wanted: Wanted) => unknown} */
  function describe({ total, things }, { text, largest_first: isBySize = false }) {
    if (text) return make("b", {}, `${total} with “${text}”`);
    if (things.length === 0) return quiet("No row seems to have a duplicate. Search to join rows yourself.");
    const order = (/** @type {string} */ label, /** @type {boolean} */ bySize) =>
      button(label, () => list.turn({ largest_first: bySize }), { ariaPressed: String(bySize === isBySize) });
    return [make("b", {}, `${total} of duplicates`), make("div", { className: "switch" }, order("Doubtful first", false), order("Largest first", true))];
  }

  const list = pages(link, {}, controls, describe);
  return list;
}
