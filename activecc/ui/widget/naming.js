// The widget's groups, each with a box for its name. A name never looks saved unless it is.
import { badge, counted, make, quiet } from "../web/static/records.js";

/** @typedef {{ id: number, name: string, suggestion: string, colour: string, size: number }} Group */
/** @typedef {(message: object) => Promise<string | undefined>} Send resolves to why it was refused */

/**
 * @param {Group} group
 * @param {Send} send
 */
function nameBox(group, send) {
  let entered = group.name;  // what the box held when it was last drawn or sent
  let unanswered = 0;
  const input = make("input", {
    value: entered, maxLength: 200, dir: "auto",
    ariaLabel: `Name of group ${group.id}`, title: "Enter in the empty box takes the suggested name",
  });
  const size = quiet(), problem = make("p", { className: "problem", role: "alert", hidden: true });
  const element = make("div", {}, make("div", { className: "bar" }, badge(group), input, size), problem);

  /** @param {string | undefined} refusal */
  function report(refusal) {
    problem.textContent = refusal ? `Not saved. ${refusal}` : "";
    problem.hidden = !refusal;
    input.ariaInvalid = String(Boolean(refusal));
  }

  /** @param {Group} next */
  function update(next) {
    group = next;
    input.placeholder = group.suggestion || "Name this group";
    size.textContent = counted(group.size, "row");
    // Not under the hands of someone who is typing, nor over a name that is still theirs to mend.
    if (input.value === entered && problem.hidden && !unanswered) input.value = entered = group.name;
  }

  async function save() {
    entered = input.value;
    unanswered += 1;
    report(await send({ action: "name", cluster: group.id, name: entered }));
    unanswered -= 1;
    update(group);
  }

  input.onblur = () => input.value === entered || save();
  input.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Escape") {
      input.value = entered = group.name;
      report("");
    } else if (!problem.hidden) save();
    else if (!input.value && !entered) input.value = group.suggestion;
    input.blur();
  };
  return { element, update };
}

/**
 * Boxes last from one drawing to the next, and so keep what was typed and why it was refused.
 * @param {Send} send
 */
export function groupList(send) {
  const element = make("div", { className: "groups" });
  /** @type {Map<number, ReturnType<typeof nameBox>>} */
  const boxes = new Map();

  /** @param {Group[]} groups */
  function show(groups) {
    const ids = new Set(groups.map((group) => group.id));
    for (const [id, box] of boxes) {
      if (!ids.has(id) && boxes.delete(id)) box.element.remove();
    }
    groups.forEach((group, position) => {
      const box = boxes.get(group.id) ?? nameBox(group, send);
      if (!boxes.has(group.id)) element.insertBefore(box.element, element.children[position]);
      boxes.set(group.id, box);
      box.update(group);
    });
  }

  return { element, show };
}
