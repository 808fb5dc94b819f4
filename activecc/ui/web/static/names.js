// The box in which a group is named. It never looks saved unless it is.
import { badge, button, make } from "./records.js";
import { say } from "./shell.js";

// `refresh` makes the page call `update` with the group as it is now. `send` throws a refusal.
export function nameBox(group, { send, refresh }) {
  let shown = group.name;  // the name that the person saw when they began to type
  let isSaving = false;
  const problem = make("p", { className: "problem", role: "alert", hidden: true });
  const input = make("input", { value: shown, maxLength: 200, dir: "auto", ariaLabel: `Name of group ${group.id}` });
  const accept = button("✓", () => save(group.suggestion), { className: "accept" });
  const element = make("div", { className: "naming" }, make("div", { className: "bar" }, badge(group), input, accept), problem);

  function report(text) {
    problem.textContent = text && `Not saved. ${text}`;
    problem.hidden = !text;
    input.ariaInvalid = String(Boolean(text));
  }

  function update(next) {
    group = next;
    if (input.value === shown && problem.hidden) {
      shown = group.name;
      if (input.value !== shown) input.value = shown;
    }
    input.placeholder = group.suggestion || "Name this group";
    accept.hidden = Boolean(group.name || input.value) || !group.suggestion;
    accept.title = accept.ariaLabel = `Accept the name “${group.suggestion}”`;
  }

  async function save(name) {
    if (isSaving) return;
    isSaving = true;
    input.value = name;
    try {
      await send({ action: "name", cluster: group.id, name, was: shown });
      shown = name;
      report("");
      input.blur();
    } catch (error) {
      report(error.message);
      say(problem.textContent, { isError: true });
      await refresh();
      // They have now been told of any other name, so a second Enter may replace it.
      shown = group.name;
    }
    // Before the redraw, or a name entered meanwhile would be dropped.
    isSaving = false;
    if (problem.hidden) await refresh();
  }

  input.oninput = () => { accept.hidden = Boolean(group.name || input.value) || !group.suggestion; };
  input.onblur = () => {
    if (input.value !== shown && problem.hidden && document.hasFocus()) save(input.value.trim());
  };
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      const name = input.value.trim() || (shown ? "" : group.suggestion);
      if (name !== shown || !problem.hidden) save(name);
      else input.blur();
    } else if (event.key === "Escape") {
      input.value = shown;
      report("");
      update(group);
      input.blur();
    }
  };
  update(group);
  return { element, update, accept };
}
