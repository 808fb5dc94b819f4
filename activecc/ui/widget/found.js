// The widget's list of duplicates. It is fetched only while it is open, since that clusters all rows.
import { make } from "../web/static/records.js";
import { onTyping, thingList } from "../web/static/things.js";

/**
 * @param {(message: object) => Promise<any>} request
 * @param {(message: object) => Promise<unknown>} step
 * @param {(text: string) => void} complain
 */
export function duplicateList(request, step, complain) {
  const summary = make("summary");
  const list = thingList({
    async list(wanted) {
      const { listed } = await request({ action: "things", wanted });
      if (listed) summary.textContent = listed.headline;
      return listed;
    },
    pair: async (i, j) => (await request({ action: "pair", rows: [i, j] })).pair,
    step,
    complain,
  });
  const search = make("input", { type: "search", placeholder: "Search all rows", ariaLabel: "Search all rows", maxLength: 1000 });
  onTyping(search, (text) => list.turn({ text }));
  const element = make("details", { className: "duplicates", ontoggle: () => element.open && list.load() }, summary, search, list.element);
  let drawnAt = -1;

  /** @param {{ stamp: number, headline: string | null }} found */
  function show({ stamp, headline }) {
    if (stamp === drawnAt) return;
    drawnAt = stamp;
    summary.textContent = headline ?? "Count and list the duplicates";
    if (element.open) list.load();
  }

  return { element, show };
}
