// Records as their owner knows them. Users' text only ever becomes text nodes.
// `picture(row, size)` gives an image's address, or a promise of it. This module needs no server.

const SIGNS = { equal: "=", close: "≈", different: "≠" };
const FOLDED_LENGTH = 600;
const ZOOMED_PIXELS = 4000;

export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function button(label, onclick, properties = {}) {
  return make("button", { type: "button", onclick, ...properties }, label);
}

export const quiet = (...content) => make("span", { className: "quiet" }, content);

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// The group's number, as the result file has it, in its colour.
export function badge(group) {
  const node = make("span", { className: "badge", title: `Group ${group.id}` }, String(group.id));
  node.style.setProperty("--colour", group.colour);
  return node;
}

// With a `caption` the group shows no number, since beside a key it would be pressed by mistake.
export function groupLabel(group, caption) {
  const className = group.name ? "name" : "name suggested";
  const sign = caption ? Object.assign(badge(group), { className: "badge dot", textContent: "", title: "" }) : badge(group);
  return make("span", { className: "group-label" }, sign,
    make("span", { className, dir: "auto" }, caption || group.name || group.suggestion || `Group ${group.id}`));
}

// The key as on a Latin layout, so that the same places work on a Cyrillic or a Greek one.
export function keyOf(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return null;
  if (event.composedPath()[0].matches?.("input:not([type=checkbox]), textarea")) return null;
  const key = event.key.toLowerCase();
  if (/^Key/.test(event.code) && !/^[ -~]$/.test(key)) return event.code.slice(3).toLowerCase();
  if (/^Digit/.test(event.code) && !event.shiftKey) return event.code.slice(5);
  if (event.code === "Slash" && ".,".includes(key)) return event.shiftKey ? "?" : "/";
  return key;
}

// The frame's `loaded` settles when the picture, or the word that it is missing, can be seen.
function framed(record, picture, size) {
  const image = make("img", { alt: record.name });
  const frame = make("span", { className: "picture" }, image);
  frame.loaded = (async () => {
    image.src = await picture(record.row, size);
    await image.decode();
  })().catch(() => frame.replaceChildren(make("span", { className: "missing" }, `Missing: ${record.name}`)));
  return frame;
}

function zoom(record, picture, parent) {
  const frame = framed(record, picture, ZOOMED_PIXELS);
  frame.onclick = () => frame.classList.toggle("enlarged");
  const dialog = make("dialog", { className: "zoom", ariaLabel: record.name, onclose: () => dialog.remove() },
    make("div", { className: "bar" }, make("b", {}, record.name), quiet("Click the picture to zoom"),
      button("Close", () => dialog.close())),
    frame);
  parent.append(dialog);
  dialog.showModal();
}

export function zoomable(record, picture, size) {
  const node = button(framed(record, picture, size), () => zoom(record, picture, node.closest(".acc")),
    { className: "zoomable", title: `Enlarge ${record.name}` });
  return node;
}

// `pieces` are [text, whether to mark it]. A long text is folded until the person asks for it.
export function cell(pieces, most = FOLDED_LENGTH) {
  const length = pieces.reduce((sum, [text]) => sum + text.length, 0);
  if (length === 0) return make("span", { className: "empty" }, "(empty)");
  const upTo = (room) => pieces.map(([text, isMarked]) => {
    const part = text.slice(0, Math.max(room, 0));
    room -= text.length;
    return part && isMarked ? make("mark", {}, part) : part;
  });
  if (length <= most * 1.2) return make("span", {}, upTo(length));
  const unfold = () => node.replaceChildren(make("span", {}, upTo(length)));
  const node = make("span", {}, upTo(most), "… ",
    button(`Show all ${counted(length, "character")}`, unfold, { className: "plain" }));
  return node;
}

export function recordLine(record, picture, isNamed = true) {
  const name = (isNamed || !(record.digest || record.image)) && quiet(record.name);
  const content = record.image ? [framed(record, picture, 200), name] : [name, record.digest];
  return make("span", { className: "record", dir: "auto", title: `${record.name} ${record.digest}` }, content);
}

function pane(record, content) {
  return make("div", { className: "pane" }, make("b", { className: "quiet" }, record.name), content);
}

// A record with its `cells`, each [column, text].
export function wholeRecord(record, picture) {
  if (record.image) return pane(record, zoomable(record, picture, 1200));
  if (record.cells.length === 1) return pane(record, make("p", { dir: "auto" }, cell([[record.cells[0][1]]])));
  return pane(record, make("dl", {}, record.cells.map(([column, text]) =>
    [make("dt", {}, column), make("dd", { dir: "auto" }, cell([[text]]))])));
}

// `records` is a promise of whole records. The dialog opens at once, so no key answers meanwhile.
export async function showInFull(title, records, picture, parent) {
  const panes = make("div", { className: "examples" }, quiet("Loading…"));
  const dialog = make("dialog", { className: "in-full-dialog", ariaLabel: title, tabIndex: -1, onclose: () => dialog.remove() },
    make("div", { className: "bar" }, make("h2", { dir: "auto" }, title), button("Close", () => dialog.close())), panes);
  parent.append(dialog);
  dialog.showModal();
  try {
    panes.replaceChildren(...(await records).map((record) => wholeRecord(record, picture)));
  } catch (error) {
    panes.replaceChildren(quiet(error.message));
  }
}

export function sideBySide(pair, picture) {
  if (pair.a.image || pair.fields.length === 1) {
    const content = (side) =>
      pair.a.image ? zoomable(pair[side], picture, 1200) : make("p", { dir: "auto" }, cell(pair.fields[0][side]));
    return make("div", { className: "panes" }, ["a", "b"].map((side) => pane(pair[side], content(side))));
  }
  const head = ["", pair.a.name, "", pair.b.name].map((text) => make("th", { scope: "col" }, text));
  const value = (field, side) =>
    make("td", { dir: "auto" }, make("span", { className: "whose quiet" }, pair[side].name), cell(field[side]));
  const rows = pair.fields.map((field) =>
    make("tr", { className: field.verdict },
      make("th", { scope: "row" }, field.name),
      value(field, "a"),
      make("td", { className: "sign", title: field.verdict }, SIGNS[field.verdict]),
      value(field, "b")));
  return make("table", { className: "compared" }, make("thead", {}, make("tr", {}, head)), make("tbody", {}, rows));
}

// A box in which typing finds a group, or founds one. `onPick` gets a group, or the new name.
// `extra` is one more entry, [label, action], that is offered while nothing is typed.
// `own()` gives a group that the new name may go to instead, and `onPick` then gets that as well.
// `listed` are the groups, or a promise of them. Typing need not wait for it.
export function groupFinder(listed, { onPick, onCancel, mayPick = () => true, mayFound = true, extra = null, own = () => null }) {
  const list = make("div", { className: "found", role: "listbox", ariaLabel: "Groups" });
  const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s_]+/g, " ").trim();
  let current = 0, groups = null;

  function rank(group, typed) {
    const name = fold(group.name);
    if (name === typed || String(group.id) === typed) return 0;
    const holds = (text) => typed.split(" ").every((word) => text.includes(word));
    return name.startsWith(typed) ? 1 : holds(name) ? 2 : holds(fold(group.suggestion)) ? 3 : null;
  }

  function highlight(position) {
    current = Math.max(0, Math.min(position, list.children.length - 1));
    [...list.children].forEach((entry, n) => { entry.ariaSelected = String(n === current); });
    if (list.isConnected) list.children[current]?.scrollIntoView({ block: "nearest" });
  }

  function fill() {
    if (!groups) return;
    const name = input.value.trim(), typed = fold(name);
    const entry = (label, action) => button(label, () => mayPick() && action(), { role: "option", tabIndex: -1 });
    const ranked = groups.map((group) => [typed ? rank(group, typed) : 0, group])
      .filter(([place]) => place !== null).sort(([a], [b]) => a - b);
    const entries = ranked.map(([, group]) =>
      entry([groupLabel(group), quiet(counted(group.size, "row"))], () => onPick(group)));
    if (mayFound && typed && !groups.some((group) => fold(group.name) === typed)) {
      // Before the groups that match only by a suggestion: Enter on a new name should found it.
      const named = ranked.filter(([place]) => place < 3).length;
      const group = own();
      const naming = group ? [entry([`Name its own group “${name}”`, quiet(counted(group.size, "row"))], () => onPick(name, group))] : [];
      entries.splice(named, 0, entry(`+ New group “${name}”`, () => onPick(name)), ...naming);
    }
    if (extra && !typed) entries.unshift(entry(...extra));
    list.replaceChildren(...entries);
    highlight(0);
  }

  const placeholder = mayFound ? "Type to find a group, or to name a new one" : "Type to find a group";
  const input = make("input", {
    placeholder, ariaLabel: placeholder, maxLength: 200, autocomplete: "off", oninput: fill,
    onkeydown(event) {
      const action = {
        ArrowDown: () => highlight(current + 1), ArrowUp: () => highlight(current - 1),
        Enter: () => !event.repeat && mayPick() && filled.then(() => list.isConnected && list.children[current]?.click()),
        Escape: onCancel,
      }[event.key];
      if (!action || event.isComposing) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    },
  });
  const filled = Promise.resolve(listed).then((all) => {
    groups = all;
    fill();
  });
  return make("div", { className: "finder" }, make("div", { className: "bar" }, input, button("Cancel", onCancel)), list);
}
