// The page's question box, with the groups below it, talking to the kernel in place of a server.
import { actOnce } from "../web/static/clicks.js";
import { counted, make, quiet, recordLine } from "../web/static/records.js";
import { questionBox } from "../web/static/question.js";
import { duplicateList } from "./found.js";
import { groupList } from "./naming.js";

const PATIENCE_MS = 3000;
const KERNEL_GONE = "The kernel was restarted or has stopped. Run this cell again.";

function kernelLink(model, onSlow) {
  const waiting = new Map();
  const receive = (reply) => waiting.get(reply.id)?.(reply);
  model.on("msg:custom", receive);

  async function request(message) {
    const id = Math.random();  // other views of this widget hear the replies too
    const slow = setTimeout(onSlow, PATIENCE_MS);
    const replied = new Promise((resolve) => waiting.set(id, resolve));
    try {
      model.send({ ...message, id });
      return await replied;
    } finally {
      clearTimeout(slow);
      waiting.delete(id);
    }
  }

  return { request, close: () => model.off("msg:custom", receive) };
}

// Notebooks have themes of their own, which the colour of their text gives away.
function isDark(node) {
  const [red, green, blue] = getComputedStyle(node).color.match(/[\d.]+/g)?.map(Number) ?? [];
  return red + green + blue > 384;
}

function render({ model, el }) {
  const notice = make("p", { className: "notice", role: "status" });
  const progress = make("span", { className: "progress quiet" });
  const advice = make("p", { className: "advice" });
  const accuracy = make("p", { className: "accuracy" });
  const dependence = make("p", { className: "dependence" });
  const followers = make("details", { className: "followers" });
  const findsDuplicates = Boolean(model.get("view").found);
  const groups = findsDuplicates ? duplicateList((message) => link.request(message), send, (text) => say(text)) : groupList(send);
  const kept = make("p", { className: "kept quiet" });
  const say = (text) => { notice.textContent = text; };
  const link = kernelLink(model, () => say("Waiting for the kernel. Is another cell running? If it was restarted, run this one again."));

  // Resolves to why the message was refused, if it was. Without a kernel, sending throws.
  async function send(message) {
    const reply = await link.request(message).catch(() => null);
    if (reply) draw();
    else say(`Not saved. ${KERNEL_GONE}`);
    return reply ? reply.refusal : KERNEL_GONE;
  }

  async function picture(row, size) {
    const { picture: address } = await link.request({ action: "picture", row, size });
    if (!address) throw new Error("The picture cannot be read.");
    return address;
  }

  const whole = async (row) => (await link.request({ action: "record", row })).record;
  const box = questionBox({ send, say, picture, whole, groups: () => model.get("view").groups, hasChoices: !findsDuplicates });

  function draw() {
    const view = model.get("view");
    box.show(view.question, view.mode);
    say(view.notice);
    const unlisted = view.follower_count - view.followers.length;
    followers.hidden = view.follower_count === 0;
    followers.replaceChildren(make("summary", {}, `Show the ${counted(view.follower_count, "row")} that followed`),
      make("div", {}, view.followers.map((one) => recordLine(one, picture)), unlisted > 0 && quiet(`and ${unlisted} more`)));
    progress.textContent = view.progress;
    kept.textContent = view.kept;
    accuracy.textContent = view.accuracy;
    dependence.textContent = view.dependence?.message ?? "";
    progress.hidden = advice.hidden = dependence.hidden = groups.element.hidden = Boolean(view.question?.blind);
    advice.textContent = view.advice.message;
    advice.classList.toggle("stop", view.advice.stop);
    groups.show(view.found ?? view.groups);
  }

  const hint = make("span", { className: "hint quiet" }, "Click in this box to use the keys");
  const frame = make("div", { className: "acc widget", tabIndex: -1 },
    box.element, notice, followers, make("div", { className: "bar" }, progress, hint), accuracy, advice, dependence, groups.element, kept);
  actOnce(frame);
  // The notebook has shortcuts of its own for y, c and the digits.
  frame.onkeydown = (event) => {
    box.press(event);
    event.stopPropagation();
  };
  const host = make("div");
  host.dataset.lmSuppressShortcuts = "true";
  host.attachShadow({ mode: "open" }).append(make("style", {}, model.get("_styles")), frame);
  el.append(host);
  const themed = new ResizeObserver(() => { frame.style.colorScheme = isDark(host) ? "dark" : "light"; });
  themed.observe(host);
  model.on("change:view", draw);
  draw();

  return () => {
    themed.disconnect();
    link.close();
    model.off("change:view", draw);
  };
}

export default { render };
