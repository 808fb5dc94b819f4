// Taking the result away: the downloads, and Finish.
import { get, post, request, url } from "./api.js";
import { button, counted, make } from "./records.js";
import { $, openDialog, reporting, say } from "./shell.js";

const download = reporting(async ({ route, file }) => {
  say(`Preparing ${file}…`);
  const href = URL.createObjectURL(await (await request(url(`download/${route}`))).blob());
  make("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say((await get("pulse")).notice);
});

export function drawAbout({ annotator, skipped, downloads, change }) {
  $("change").hidden = !change || sessionStorage.getItem("change") === change;
  $("change").replaceChildren(make("span", {}, change), button("×", () => {
    sessionStorage.setItem("change", change);
    $("change").hidden = true;
  }, { ariaLabel: "Dismiss" }));
  $("annotator").textContent = annotator;
  $("annotator").hidden = !annotator;
  $("downloads").append(...downloads.map((one) => button(one.label, () => download(one), { title: one.hint })));
  $("skipped").hidden = skipped.length === 0;
  $("skipped").querySelector("summary").textContent = `${counted(skipped.length, "picture")} skipped as unreadable: ${skipped.slice(0, 3).join(", ")}${skipped.length > 3 ? "…" : ""}`;
  $("skipped").querySelector("ul").replaceChildren(...skipped.map((name) => make("li", {}, name)));
}

$("show-downloads").onclick = ({ target }) => { target.ariaExpanded = String(target.ariaExpanded !== "true"); };

function showEnd({ path, others, notes }) {
  const team = others.length > 0
    ? `Still answering: ${others.join(", ")}. The file is written again as they finish. Reload this page to go on.`
    : "The same command resumes. You can close this tab.";
  $("finished").replaceChildren(
    make("h2", {}, "Finished"), make("p", {}, "Every answer is saved, and the table is in"), make("code", {}, path),
    ...[...notes, team].map((text) => make("p", {}, text)));
  for (const part of document.querySelectorAll("#work, #inside, #change, nav")) part.hidden = true;
  $("finished").hidden = false;
  say("");
}

// `inTurn` runs its work after the steps that are still on their way.
export function askToFinish(inTurn) {
  const problem = make("p", { className: "problem", role: "alert", hidden: true });
  const finish = button("Write the result and finish", async () => {
    finish.disabled = true;
    try {
      showEnd(await inTurn(() => post("finish")));
      dialog.close();
    } catch (error) {
      problem.textContent = `Not finished. ${error.message} The downloads at the top are another way to get the result.`;
      problem.hidden = finish.disabled = false;
    }
  }, { className: "primary", autofocus: true });
  const dialog = openDialog("Finish?", "finishing",
    make("p", {}, "Your answers are saved already. This writes your table with each row's group, and ends this page."),
    problem, make("div", { className: "bar end" }, button("Keep going", () => dialog.close()), finish));
}
