// Which columns the groups depend on: a sentence, and a bar for each of the first few.
import { make, quiet } from "./records.js";
import { $ } from "./shell.js";

/** @typedef {{ label: string, share: number }} Bar */

/** @param {Bar} bar */
function drawBar({ label, share }) {
  const item = make("li", {}, make("bdi", {}, label), " ", quiet(`${Math.round(100 * share)}%`));
  item.style.setProperty("--share", `${100 * share}%`);
  return item;
}

/** @param {{ message: string, bars: Bar[] } | null} dependence */
export function drawDependence(dependence) {
  const section = /** @type {HTMLElement} */ ($("dependence"));
  section.hidden = !dependence;
  section.replaceChildren(make("p", {}, dependence?.message ?? ""));
  if (dependence && dependence.bars.length > 1) section.append(make("ul", {}, dependence.bars.map(drawBar)));
}
