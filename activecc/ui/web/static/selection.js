// The rows that are selected, in a list or on the map. Others listen for "change".
import { counted } from "./records.js";
import { $ } from "./shell.js";

export const selection = Object.assign(new EventTarget(), { rows: new Set() });

export function select(rows, isSelected = true) {
  for (const row of rows) selection.rows[isSelected ? "add" : "delete"](row);
  $("selection").hidden = selection.rows.size === 0;
  $("selected").textContent = `${counted(selection.rows.size, "row")} selected`;
  selection.dispatchEvent(new Event("change"));
}

export function selectOnly(rows) {
  selection.rows.clear();
  select(rows);
}

$("deselect").onclick = () => selectOnly([]);
