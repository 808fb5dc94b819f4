// The spot check: beginning one, hiding the groups while it lasts, and its result.
import { button, make } from "./records.js";
import { $, openDialog } from "./shell.js";

/** @typedef {(message: { action: string, size: number }) => Promise<unknown>} Step */

const TITLE = "How right are the groups?";
const HOW = "You judge pairs that are drawn at random, with the groups hidden. More pairs give a narrower range.";

let awaitsResult = false;

/** @param {boolean} isBlind whether the question is a spot check's */
export function hideGuesses(isBlind) {
  if (isBlind && !document.body.classList.contains("blind")) scrollTo(0, 0);
  document.body.classList.toggle("blind", isBlind);
  awaitsResult ||= isBlind;
}

/**
 * @param {number} size
 * @param {Step} step
 */
function offerCheck(size, step) {
  const field = make("input", { type: "number", min: 1, required: true, value: size });
  const form = make("form", { method: "dialog", onsubmit: () => step({ action: "check", size: field.valueAsNumber }) },
    make("p", {}, HOW), make("label", { className: "bar" }, "Pairs to judge", field),
    make("div", { className: "bar end" },
      button("Cancel", () => dialog.close(), { type: "button" }), make("button", { className: "primary" }, "Begin")));
  const dialog = openDialog(TITLE, "checking", form);
}

/**
 * @param {{ measured: string, otherwise: string, size: number }} accuracy
 * @param {Step} step
 */
export function drawAccuracy({ measured, otherwise, size }, step) {
  const [text, begin] = /** @type {HTMLElement[]} */ ([...$("accuracy")?.children ?? []]);
  text.textContent = measured || otherwise;
  text.classList.toggle("quiet", !measured);
  begin.onclick = () => offerCheck(size, step);
  if (!awaitsResult || !measured || document.body.classList.contains("blind")) return;
  // A dialog, so that nobody answers on past the result unawares.
  awaitsResult = false;
  const close = button("Close", () => dialog.close(), { autofocus: true });
  const dialog = openDialog(TITLE, "checking", measured.split("\n").map((line) => make("p", {}, line)),
    make("div", { className: "bar end" }, close));
}
