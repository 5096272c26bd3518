// Download, Load and Versions: every way in which the whole file leaves or enters the editor.
import { byId, element } from "./dom.js";

const MOST_BYTES = 1_000_000;

/** `replace(text)` puts new work in the editor, and `notify(text)` tells the student something. */
export function connectFiles({ kata, store, editor, replace, notify }) {
  /** Whether it was done. It is not, if the work that it would replace cannot be kept. */
  function swapIn(text, reason) {
    const worthKeeping = ![kata.stub, text].includes(editor.text);
    if (worthKeeping && !store.keep(editor.text, reason)) {
      notify("Nothing was changed, since this browser cannot keep a copy of your present work.");
      return false;
    }
    replace(text);
    return true;
  }

  byId("download").onclick = () => {
    const href = URL.createObjectURL(new Blob([editor.text], { type: "text/x-python" }));
    element("a", { href, download: kata.file }).click();
  };

  byId("load").onclick = () => byId("chosen").click();
  byId("chosen").onchange = async ({ target }) => {
    const [file] = target.files;
    try {
      if (swapIn(await textOf(file, kata), `before loading ${file.name}`)) {
        notify(`Loaded ${file.name}. What was here before is under Versions.`);
      }
    } catch (error) {
      notify(`${file.name} was not loaded: ${error.message}`);
    }
    target.value = ""; // so that the same file can be chosen again
  };

  byId("versions").onclick = () => {
    const entries = store.versions().map(({ text, reason, time }) => {
      const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const onclick = () => choose(text, "before going back to an earlier version");
      const summary = element("summary", {}, `${when}, ${reason}`);
      const preview = element("details", {}, summary, element("pre", {}, text));
      return element("div", {}, preview, element("button", { onclick }, "Restore"));
    });
    byId("kept").replaceChildren(...entries);
    byId("history").showModal();
  };
  byId("reset").onclick = () => choose(kata.stub, "before starting again");

  function choose(text, reason) {
    byId("history").close();
    swapIn(text, reason);
  }
}

async function textOf(file, kata) {
  if (!/\.py$/i.test(file.name)) throw new Error(`choose a .py file, such as ${kata.file}.`);
  if (file.size > MOST_BYTES) throw new Error("it is larger than 1 MB.");
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text. Save it as UTF-8 in your editor, and load it again.");
  }
}
