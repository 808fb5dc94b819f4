// A question and its answers: a pair, or a row beside its likeliest groups. It needs no server.
import { button, groupFinder, groupLabel, keyOf, make, quiet, recordLine, sideBySide, wholeRecord } from "./records.js";

// Nobody reads a question this fast, so an answer this soon was meant for the one before.
const SETTLING_MS = 300;
const LEAST_PIXELS_SEEN = 120;

// `send(message)` delivers a reply, `groups()` lists the groups, and `say(text)` tells the person.
export function questionBox({ send, picture, groups, say }) {
  const title = make("h2", {}, "Loading…");
  const remark = make("p", { className: "remark quiet" });
  say ??= (text) => { remark.textContent = text; };
  const records = make("div", { className: "records", tabIndex: 0, role: "region", ariaLabel: "The question" });
  const answers = make("div", { className: "answers" });
  const modes = ["pairs", "choices"].map((name) =>
    button(name === "pairs" ? "Pairs" : "Choices", () => name === mode || switchMode(), { value: name }));
  const head = make("div", { className: "bar" }, title,
    make("div", { className: "switch", role: "group", ariaLabel: "Kind of question", title: "Switch with c" }, modes));
  const element = make("div", { className: "acc question" }, head, remark, records, answers);
  let question = null, mode = null, drawn, turn = 0, underway = 0, isReady = false;

  const switchMode = () => act({ action: "mode", mode: mode === "pairs" ? "choices" : "pairs" });
  const keyed = (key, label, onclick, className) => {
    const node = button([label, " ", make("kbd", {}, key)], onclick, { className });
    node.dataset.key = key;
    return node;
  };

  function setReady(value) {
    isReady = value;
    for (const node of element.querySelectorAll(".reply")) node.ariaDisabled = String(!value);
  }

  async function settle() {
    const own = ++turn;
    setReady(false);
    if (underway) return;
    await Promise.all([...records.querySelectorAll(".picture")].map((frame) => frame.loaded));
    setTimeout(() => own === turn && setReady(true), SETTLING_MS);
  }

  function isInSight() {
    const { top, bottom, height } = records.getBoundingClientRect();
    // A record starts at the top of its box, so the empty end of the box does not count.
    return height > 0 && top > -height / 4 && Math.min(bottom, innerHeight) - top >= Math.min(height, LEAST_PIXELS_SEEN);
  }

  // Until its outcome is drawn, an action leaves a question on show that may be about to go.
  async function act(message) {
    underway += 1;
    settle();
    try {
      await send(message);
    } finally {
      underway -= 1;
      settle();
    }
  }

  async function reply(message) {
    await act(message);
    // On a narrow screen the buttons can be far below the start of the next record.
    if (!isInSight()) element.scrollIntoView();
  }

  // A click with a `detail` of 0 comes from the keyboard.
  const ifSeen = (action) => (event) => {
    if (!isReady || event.detail > 1) return;
    if (event.detail === 0 && !isInSight()) say("The question is out of sight, so that key was ignored.");
    else action();
  };
  const replying = (message) => ifSeen(() => reply(message));

  function drawPair() {
    const pair = [question.a.row, question.b.row];
    const answer = (key, label, same, kind) =>
      keyed(key, label, replying({ action: "answer", pair, same }), `reply ${kind}`);
    return ["Do these belong in the same group?", sideBySide(question, picture), [
      answer("y", "Same", true, "same"), answer("n", "Different", false, "different"),
      answer("?", "Don't know", null, "unsure"),
    ]];
  }

  function drawChoice() {
    const { row } = question.record;
    const options = make("div", { className: "options" }, question.options.map((option, n) => {
      const members = make("span", { className: "members" }, option.members.map((one) => recordLine(one, picture, false)));
      const content = [make("kbd", {}, String(n + 1)), groupLabel(option), members];
      const node = button(content, replying({ action: "choose", row, cluster: option.id }), { className: "reply option" });
      node.dataset.key = String(n + 1);
      return node;
    }));
    const both = make("div", { className: "choice" }, wholeRecord(question.record, picture), options);

    async function find() {
      if (!options.isConnected) return;
      const finder = groupFinder(await groups(), {
        onCancel() {
          finder.replaceWith(options);
          records.focus({ preventScroll: true });
        },
        onPick: (group) => isReady &&
          reply(typeof group === "string" ? { action: "found", row, name: group } : { action: "choose", row, cluster: group.id }),
      });
      options.replaceWith(finder);
      finder.querySelector("input").focus();
    }

    return ["Which group does this belong to?", both, [
      keyed("n", "None of these", replying({ action: "choose", row, cluster: null }), "reply different"),
      keyed("f", "Find or name", ifSeen(find), "reply find"),
      keyed("?", "Don't know", replying({ action: "skip", row }), "reply unsure"),
    ]];
  }

  const drawEnd = () => ["Nothing is left to ask", quiet("You can still look through the groups, and correct them."), []];
  const undo = keyed("u", "Undo", () => act({ action: "undo" }), "undo");

  function show(next, nextMode) {
    [question, mode] = [next, nextMode];
    for (const node of modes) node.ariaPressed = String(node.value === mode);
    remark.textContent = question?.remark ?? "";
    if (drawn === JSON.stringify(question)) return;
    drawn = JSON.stringify(question);
    const hadFocus = element.matches(":focus-within") && !undo.matches(":focus");
    const [text, content, replies] = !question ? drawEnd() : question.options ? drawChoice() : drawPair();
    title.textContent = text;
    records.replaceChildren(content);
    records.dataset.rows = !question ? "" : question.options ? question.record.row : [question.a.row, question.b.row];
    records.scrollTop = 0;
    for (const old of answers.querySelectorAll(".reply")) old.remove();
    if (!undo.isConnected) answers.append(undo);
    answers.prepend(...replies);
    if (hadFocus) records.focus({ preventScroll: true });
    settle();
  }

  function press(event) {
    const key = keyOf(event);
    if (element.querySelector("dialog[open]") || !mode) return false;
    const target = [...element.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
    if (!target && key !== "c") return false;
    event.preventDefault();
    if (target) target.click();
    else switchMode();
    return true;
  }

  return { element, show, press };
}
