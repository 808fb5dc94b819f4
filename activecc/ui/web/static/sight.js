// What a person can see of a question. This module needs no server.
import { button, counted, make } from "./records.js";

const LEAST_PIXELS_SEEN = 120;
const LEAST_SHARE_SEEN = 0.75;
// A pane is not among these, since its empty end shows nothing of the record.
const CONTENT = ".pane > *, .compared, .option, .finder, :scope > .quiet";

/**
 * Whether enough of what is in the box `records` lies within the window.
 * @param {HTMLElement} records
 */
export function isInSight(records) {
  const parts = [...records.querySelectorAll(CONTENT)].map((part) => part.getBoundingClientRect());
  const box = records.getBoundingClientRect();
  const top = Math.max(box.top, Math.min(...parts.map((part) => part.top)));
  const bottom = Math.min(box.bottom, Math.max(...parts.map((part) => part.bottom)));
  const seen = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return seen > 0 && seen >= Math.min(LEAST_SHARE_SEEN * (bottom - top), LEAST_PIXELS_SEEN);
}

/**
 * Put a button on the bar of `answers`, for as long as the bar cuts off some options in `records`.
 * @param {HTMLElement} records
 * @param {HTMLElement} answers
 */
export function pointToMore(records, answers) {
  const cutOff = () => [...records.querySelectorAll(".option")].filter((option) => {
    const { top, height } = option.getBoundingClientRect();
    return top + LEAST_SHARE_SEEN * height > answers.getBoundingClientRect().top;
  });
  const more = button("", () => cutOff().at(-1)?.scrollIntoView({ block: "nearest" }), { className: "more-options" });
  answers.append(make("div", { className: "above" }, more));

  function update() {
    const { length } = cutOff();
    more.hidden = length === 0;
    more.textContent = `↓ ${counted(length, "more group")}`;
  }

  records.addEventListener("scroll", update, true);
  new MutationObserver(update).observe(records, { childList: true, subtree: true });
  // It is also called when the box leaves the document, after which the window must not hold it.
  new ResizeObserver(() => {
    if (records.isConnected) addEventListener("scroll", update);
    else removeEventListener("scroll", update);
    update();
  }).observe(records);
}
