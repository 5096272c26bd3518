// A kata's page: joins the editor, the storage, Python and the panels.
import { Console } from "./console.js";
import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { connectFiles } from "./files.js";
import { connectLayout, showPanel, showSide } from "./layout.js";
import { Python } from "./python.js";
import { Scenes } from "./scenes.js";
import { Store } from "./store.js";
import { Verdicts } from "./verdicts.js";

const STATES = { starting: "Starting Python…", busy: "Running…" };
const UNSAVED = "This browser will not save your work. Download it before you leave the page.";

const kata = JSON.parse(byId("kata").textContent);
const store = new Store(kata.name, () => notify(UNSAVED));
const python = new Python(showState);
let isSaved = true;
let checkedText;

const editor = new Editor(byId("editor"), store.get("work") ?? kata.stub, {
  keys: { "Ctrl-Enter": checkNow, "Ctrl-S": checkNow, "Shift-Enter": run },
  onEdit: save,
});
const verdicts = new Verdicts(kata, store, { open: openExercise, goTo, tryOut });
const pythonConsole = new Console(ask);
const scenes = new Scenes(ask);

/** Every request carries all of the student's work, since one kata may import another. */
function ask(request, onPart) {
  const work = Object.fromEntries(kata.katas.map((name) => [name, new Store(name).get("work")]));
  work[kata.name] = editor.text;
  return python.ask({ ...request, kata: kata.name, work }, onPart);
}

function save() {
  isSaved = store.save(editor.text);
  showState(document.body.dataset.python);
}

function showState(state) {
  document.body.dataset.python = state;
  const isChecked = editor.text === checkedText;
  const idle = !isSaved ? "Not saved" : isChecked ? "Saved and checked" : "Saved. Ctrl+Enter checks it";
  byId("status").textContent = STATES[state] ?? idle;
  byId("stop").hidden = state !== "busy";
  byId("checks").classList.toggle("stale", !isChecked);
}

function notify(text) {
  showSide("bench");
  byId("notice").hidden = false;
  byId("notice").firstChild.textContent = text;
}

async function check() {
  const text = editor.text;
  const unreached = new Set(kata.exercises);
  try {
    await ask({ action: "check" }, (part) => {
      if (part.type === "Verdict") {
        unreached.delete(part.name);
        verdicts.add(part);
      } else {
        verdicts.choose(part.current);
        showScore(part, text);
      }
    });
  } catch (error) {
    const [name] = unreached;
    const titles = {
      stuck: `\`${name}\` must finish in time`,
      stopped: "The check did not finish",
      broken: `Python failed before \`${name}\` was checked`,
    };
    // With none unreached, only the search for a mistake's place was lost.
    if (name) verdicts.interrupted(unreached, titles[error.why], error.message);
  }
  checkedText = text;
  showState(document.body.dataset.python);
  if (editor.text !== text) return;
  const mistakes = verdicts.all.filter((verdict) => verdict.state === "mistake" && verdict.line);
  const problems = mistakes.map(({ line, name, summary }) => ({ line, text: `${name} ${summary}` }));
  editor.mark(problems, mistakes.flatMap((verdict) => verdict.suspects));
}

function showScore({ score, most }, text) {
  byId("progress").value = score;
  byId("points").textContent = `${score} of ${most}`;
  if (text === kata.stub && store.get("work") === null) return;
  if (score > (store.get("score") ?? 0)) {
    store.keep(text, `when it earned ${score} of ${most} points`, { checkpoint: true });
  }
  store.set("score", score);
}

/** Someone who is watching their code at work goes on watching. */
async function checkNow() {
  const isWatching = !byId("scenes").hidden;
  showPanel(isWatching ? "scenes" : "checks");
  await check();
  if (isWatching) scenes.refresh();
}

function run() {
  showPanel("console");
  pythonConsole.run();
}

function tryOut(code) {
  showPanel("console");
  pythonConsole.enter(code);
}

function goTo(line) {
  editor.goTo(line);
  editor.ace.focus();
}

/** Brings an exercise's code and its part of the lesson into view. */
function openExercise(name, verdict) {
  const word = name.split(".").at(-1);
  const defines = new RegExp(`^\\s*(def|class) ${word}\\b|^${word} *[:=]`);
  const line = editor.text.split("\n").findIndex((text) => defines.test(text)) + 1;
  if (line || verdict?.line) editor.goTo(line || verdict.line, { toBlank: true });
  const named = [...byId("lesson").querySelectorAll(":is(h2, h3) code")];
  named.find((code) => code.textContent === name)?.parentElement.scrollIntoView();
}

function replace(text) {
  editor.text = text;
  save();
  checkNow();
}

byId("check").onclick = checkNow;
byId("run").onclick = run;
byId("stop").onclick = () => python.stop();
byId("notice").lastChild.onclick = () => (byId("notice").hidden = true);
for (const code of byId("lesson").querySelectorAll("pre > .language-python")) {
  const onclick = () => tryOut(code.textContent.trimEnd());
  code.parentElement.after(element("button", { className: "example", onclick }, "Run with my code"));
}
connectFiles({ kata, store, editor, replace, notify });
connectLayout((panel) => {
  if (panel === "scenes") scenes.refresh();
  if (panel === "console") byId("prompt").focus();
});
store.follow((text) => {
  if (!isSaved) store.keep(editor.text, "before a change in another tab");
  editor.text = text;
  showState(document.body.dataset.python);
});
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
check();
