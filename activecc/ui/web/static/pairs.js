// Two records that may be one thing, with what each column says of that. This module needs no server.
import { button, counted, make, quiet, sideBySide } from "./records.js";

/**
 * @typedef {[text: string, grade: number][]} Graded
 * @typedef {{ row: number, name: string, list: string, name_in_list: string }} Named
 * @typedef {{ words: string, strength: number, share: number }} Reason
 * @typedef {{ name: string, a: Graded, b: Graded, verdict: string, reason: Reason | null }} Line
 */

const GRADES = ["", "near", "letter", "differs", "hit", "faint"];
const FOLDED_LENGTH = 260;

/**
 * A text with its marks. A long one is folded until the person asks for it.
 * @param {Graded} pieces
 */
export function graded(pieces) {
  const length = pieces.reduce((sum, [text]) => sum + text.length, 0);
  const upTo = (/** @type {number} */ room) => pieces.map(([text, grade]) => {
    const shown = text.slice(0, Math.max(room, 0));
    room -= text.length;
    return shown && grade ? make("mark", { className: GRADES[grade] }, shown) : shown;
  });
  if (length <= 1.2 * FOLDED_LENGTH) return make("span", {}, upTo(length));
  const unfold = () => node.replaceChildren(make("span", {}, upTo(length)));
  const node = make("span", {}, upTo(FOLDED_LENGTH), "… ",
    button(`Show all ${counted(length, "character")}`, unfold, { className: "plain" }));
  return node;
}

/** @param {Named} record */
export const named = ({ list, name_in_list: name }) =>
  make("span", { className: "named" }, list && make("bdi", { className: "list" }, list), make("bdi", {}, name));

/** @param {Line} line */
function why({ verdict, reason }) {
  const likeness = make("span", { className: "likeness" }, verdict === "missing" ? "only in one" : verdict);
  if (!reason || (verdict === "missing" && !reason.strength)) return quiet(likeness);
  const bar = make("span", { className: `weight ${reason.share < 0 ? "against" : "for"}`, ariaHidden: "true" });
  bar.style.setProperty("--share", String(Math.abs(reason.share)));
  const isAtOdds = verdict === "different" ? reason.strength > 0 : reason.strength < 0;
  return [bar, quiet(verdict && [likeness, isAtOdds ? ", yet " : ": "], reason.words)];
}

/**
 * @param {{ a: Named, b: Named, compared?: Line[] }} pair
 * @param {unknown} picture
 */
export function bothRecords(pair, picture) {
  const lines = pair.compared;
  if (!lines) return sideBySide(pair, picture);
  const hasReasons = lines.some((line) => line.reason);
  const heads = ["", named(pair.a), named(pair.b), ...(hasReasons ? [quiet("For or against a match")] : [])];
  const value = (/** @type {Line} */ line, /** @type {"a" | "b"} */ side) => make("td", { dir: "auto", className: `of-${side}` },
    line[side].length > 0 ? graded(line[side]) : line.verdict && make("span", { className: "empty" }, "(empty)"));
  const rows = lines.map((line) => make("tr", { className: line.verdict ? "" : "overall" },
    make("th", { scope: "row" }, line.name), value(line, "a"), value(line, "b"), hasReasons && make("td", { className: "why" }, why(line))));
  return make("table", { className: "compared matching" },
    make("thead", {}, make("tr", {}, heads.map((head) => make("th", { scope: "col" }, head)))), make("tbody", {}, rows));
}
