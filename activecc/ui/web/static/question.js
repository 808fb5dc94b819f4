// A question and its answers: a pair, a row beside its likeliest groups, or a proposal. It needs no server.
import { bothRecords } from "./pairs.js";
import { button, counted, groupFinder, groupLabel, keyOf, make, quiet, recordLine, showInFull, wholeRecord } from "./records.js";
import { isInSight, pointToMore } from "./sight.js";

// Nobody reads a question this fast, so an answer this soon was meant for the one before.
const SETTLING_MS = 300;

// `send(message)` delivers a reply, `groups()` lists the groups, and `say(text)` tells the person.
// `whole(row)` fetches a whole record.
export function questionBox({ send, picture, whole, groups, say, hasChoices = true }) {
  const title = make("h2", {}, "Loading…");
  const remark = make("p", { className: "remark quiet" });
  say ??= (text) => { remark.textContent = text; };
  const records = make("div", { className: "records", tabIndex: 0, role: "region", ariaLabel: "The question" });
  const answers = make("div", { className: "answers" });
  const modes = ["pairs", "choices"].map((name) =>
    button(name === "pairs" ? "Pairs" : "Choices", () => name === mode || switchMode(), { value: name }));
  const endCheck = button("End the check", () => act({ action: "end-check" }), { className: "end-check", hidden: true });
  const head = make("div", { className: "bar" }, title, endCheck,
    make("div", { className: "switch", role: "group", ariaLabel: "Kind of question", title: "Switch with c" }, modes));
  const element = make("div", { className: "acc question" }, head, remark, records, answers);
  let question = null, mode = null, drawn, turn = 0, underway = 0, isReady = false, finder = null, sent;
  pointToMore(records, answers);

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

  // Until its outcome is drawn, an action leaves a question on show that may be about to go.
  async function act(message, isAtQuestion = isInSight(records)) {
    closeFinder();
    underway += 1;
    settle();
    try {
      await (sent = send(message));
    } finally {
      underway -= 1;
      settle();
    }
    if (isAtQuestion) showStart();
  }

  const reply = (message) => act(message, true);

  // On a narrow screen the buttons can be far below the start of the record.
  function showStart() {
    if (records.getBoundingClientRect().top < 0 || !isInSight(records)) element.scrollIntoView();
  }

  // It opens at once and outlasts its question, or the letters that follow would run as commands.
  function openFinder() {
    finder ??= groupFinder(Promise.allSettled([sent]).then(groups), { onPick: pick, onCancel: closeFinder, mayPick: () => isReady, own: () => question?.own });
    placeFinder(true);
  }

  function placeFinder(takesFocus) {
    const choice = records.querySelector(".choice");
    if (choice) choice.append(finder);
    else records.prepend(finder);
    if (takesFocus) finder.querySelector("input").focus();
  }

  function closeFinder() {
    if (finder?.matches(":focus-within")) records.focus({ preventScroll: true });
    finder?.remove();
    finder = null;
  }

  function pick(group, own) {
    if (!question?.options) return say("This question is not a choice of groups. Esc closes the box.");
    const { row } = question.record;
    return reply(typeof group === "string" ? { action: "found", row, name: group, own: Boolean(own) } : { action: "choose", row, member: group.member });
  }

  // A click with a `detail` of 0 comes from the keyboard.
  const ifSeen = (action) => (event) => {
    if (!isReady || event.detail > 1) return;
    if (event.detail === 0 && !isInSight(records)) say("The question is out of sight, so that key was ignored.");
    else action();
  };
  const replying = (message) => ifSeen(() => reply(message));

  function drawPair() {
    const pair = [question.a.row, question.b.row];
    const answer = (key, label, same, kind) =>
      keyed(key, label, replying({ action: "answer", pair, same }), `reply ${kind}`);
    return [question.title, bothRecords(question, picture), [
      answer("y", "Same", true, "same"), answer("n", "Different", false, "different"),
      answer("?", "Don't know", null, "unsure"),
    ]];
  }

  function drawChoice() {
    const { row } = question.record;
    const options = make("div", { className: "options" }, question.options.map((option, n) => {
      const members = make("span", { className: "members" }, option.members.map((one) => recordLine(one, picture, false)));
      const content = [make("kbd", {}, String(n + 1)), groupLabel(option, option.caption), members];
      const node = button(content, replying({ action: "choose", row, example: option.example }), { className: "reply option" });
      node.dataset.key = String(n + 1);
      const open = () => showInFull(option.caption, Promise.all(option.members.map((one) => whole(one.row))), picture, element);
      return make("div", { className: "offer" }, node,
        button("Show", open, { className: "in-full", title: "Show these examples in full", ariaLabel: `Show the examples of ${option.caption} in full` }));
    }));
    const both = make("div", { className: "choice" }, wholeRecord(question.record, picture), options);

    return ["Which group does this belong to?", both, [
      keyed("n", "None of these", replying({ action: "choose", row }), "reply different"),
      keyed("f", "Find or name", openFinder, "reply find"),
      keyed("?", "Don't know", replying({ action: "skip", row }), "reply unsure"),
    ]];
  }

  function drawProposal() {
    const { kind, clusters } = question;
    const decide = (key, label, accepts, look) => keyed(key, label, replying({ action: "decide", kind, clusters, accepts }), `reply ${look}`);
    const sides = question.sides.map((side) => make("div", { className: "pane side" },
      make("div", { className: "bar" }, groupLabel(side, side.caption), quiet(counted(side.size, "row"))),
      make("div", { className: "members" }, side.members.map((one) => recordLine(one, picture, false))),
      button("Show these in full", () => showInFull(side.caption, Promise.all(side.members.map((one) => whole(one.row))), picture, element), { className: "plain" })));
    return [question.title, make("div", { className: "panes" }, sides), [
      decide("y", question.yes, true, "same"), decide("n", question.no, false, "different"), decide("?", "Not now", null, "unsure"),
    ]];
  }

  const drawEnd = () => ["Nothing is left to ask", quiet("You can still look through the groups, and correct them."), []];
  const undo = keyed("u", "Undo", () => act({ action: "undo" }), "undo");

  function show(next, nextMode) {
    [question, mode] = [next, nextMode];
    for (const node of modes) node.ariaPressed = String(node.value === mode);
    remark.textContent = question?.remark ?? "";
    endCheck.hidden = !question?.blind;
    modes[0].parentElement.hidden = !endCheck.hidden || !hasChoices;
    if (drawn === JSON.stringify(question)) return;
    drawn = JSON.stringify(question);
    const hadFocus = element.matches(":focus-within") && !undo.matches(":focus"), wasTyping = finder?.matches(":focus-within");
    const [text, content, replies] = !question ? drawEnd() : question.sides ? drawProposal() : question.options ? drawChoice() : drawPair();
    title.textContent = text;
    records.replaceChildren(content);
    records.dataset.rows = !question || question.sides ? "" : question.options ? question.record.row : [question.a.row, question.b.row];
    records.scrollTop = 0;
    for (const old of answers.querySelectorAll(".reply")) old.remove();
    if (!undo.isConnected) answers.append(undo);
    answers.prepend(...replies);
    if (hadFocus) records.focus({ preventScroll: true });
    if (finder) placeFinder(wasTyping);
    settle();
  }

  function press(event) {
    const key = keyOf(event);
    if (element.querySelector("dialog[open]") || !mode) return false;
    const target = [...element.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key && node.checkVisibility());
    // The question that is on its way may be a choice.
    const action = target ? () => target.click() : key === "c" && !modes[0].parentElement.hidden ? switchMode : key === "f" && hasChoices && underway && openFinder;
    if (!action) return false;
    event.preventDefault();
    action();
    return true;
  }

  return { element, show, press };
}
