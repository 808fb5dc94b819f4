// What every part of the page uses: messages, dialogs and tabs.
import { get, picture } from "./api.js";
import { bothRecords } from "./pairs.js";
import { button, groupFinder, make, wholeRecord } from "./records.js";

const NOTICE_MS = 6000;
const MS_PER_LETTER = 40;

export const $ = (id) => document.getElementById(id);

let fading;

// The message floats above everything, wherever the page is scrolled. An error stays.
export function say(text, { isError = false, undo = null, show = null } = {}) {
  const notice = $("notice");
  clearTimeout(fading);
  notice.togglePopover(false);
  notice.replaceChildren(text);
  if (!text) return;
  notice.append(make("span", { className: "offers" },
    show && button("Show them", show), undo && button("Undo", () => { say(""); undo(); })));
  if (isError) notice.append(button("×", () => say(""), { ariaLabel: "Dismiss" }));
  else fading = setTimeout(() => notice.togglePopover(false), NOTICE_MS + MS_PER_LETTER * text.length);
  notice.classList.toggle("error", isError);
  notice.togglePopover(true);
}

export const reporting = (work) => async (...given) => {
  try {
    return await work(...given);
  } catch (error) {
    return say(error.message, { isError: true });
  }
};

export function openDialog(title, className, ...content) {
  const dialog = make("dialog", { className, ariaLabel: title, onclose: () => dialog.remove() },
    make("h2", {}, title), content);
  dialog.onmousedown = ({ target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function pickGroup(title, groups, onPick, { mayFound = true, unnamed = null } = {}) {
  const closing = (action) => (given) => { dialog.close(); action(given); };
  const extra = unnamed && ["+ A new group, to be named later", closing(unnamed)];
  const finder = groupFinder(groups, { onPick: closing(onPick), onCancel: () => dialog.close(), mayFound, extra });
  const dialog = openDialog(title, "picker", finder);
}

function inspect(title, content, ...actions) {
  const close = button("Close", () => dialog.close(), { autofocus: true });
  const dialog = openDialog(title, "closer", content, make("div", { className: "bar end" }, actions, close));
  return dialog;
}

export const inspectPair = reporting(async (a, b) =>
  inspect("Both records", bothRecords(await get("pair", { i: a.row, j: b.row }), picture)));

export const inspectRow = reporting(async (row, move) => {
  const dialog = inspect("The whole record", wholeRecord(await get("record", { row }), picture),
    button("Move to…", () => { dialog.close(); move([row]); }));
});

const tabs = [...document.querySelectorAll("[role=tab]")];

export function showTab(name) {
  if (!$(name).hidden) return;
  for (const tab of tabs) {
    const panel = $(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.ariaSelected = String(!panel.hidden);
  }
  $(name).dispatchEvent(new Event("shown"));
}

tabs.forEach((tab, position) => {
  tab.onclick = () => {
    showTab(tab.getAttribute("aria-controls"));
    tab.focus();
  };
  tab.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) tabs.at((position + move) % tabs.length).click();
  };
});
