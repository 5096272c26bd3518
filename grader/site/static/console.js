// The "Console" panel: what the file prints, and a prompt that has its functions.
import { byId, element } from "./dom.js";

const MOST_ENTRIES = 300;

export class Console {
  #history = [];
  #recalled = 0;

  /** `ask(request, onPart)` sends a request, with the student's work, to Python. */
  constructor(ask) {
    this.ask = ask;
    this.prompt = byId("prompt");
    this.prompt.onkeydown = (event) => this.#key(event);
    this.prompt.oninput = () => this.#fill(this.prompt.value);
  }

  run() {
    byId("transcript").replaceChildren();
    return this.#send({ action: "run" });
  }

  enter(code) {
    this.#recalled = this.#history.push(code);
    this.#add("typed", code);
    return this.#send({ action: "enter", code });
  }

  async #send(request) {
    try {
      await this.ask(request, ({ kind, text }) => this.#add(kind, text));
    } catch (error) {
      this.#add("error", error.message);
    }
  }

  #add(kind, text) {
    const transcript = byId("transcript");
    transcript.append(element("pre", { className: kind }, text));
    if (transcript.children.length > MOST_ENTRIES) transcript.firstChild.remove();
    byId("console").scrollTop = byId("console").scrollHeight;
  }

  #key(event) {
    const code = this.prompt.value;
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    // As at Python's own prompt, a block goes on until an empty line.
    const inBlock = /:\s*$/.test(code) || /\n[ \t]+\S.*$/.test(code);
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && !inBlock) {
      event.preventDefault();
      this.#fill("");
      if (code.trim()) this.enter(code.trimEnd());
    } else if (step && (!code.includes("\n") || code === this.#history[this.#recalled])) {
      event.preventDefault();
      this.#recalled = Math.min(Math.max(this.#recalled + step, 0), this.#history.length);
      this.#fill(this.#history[this.#recalled] ?? "");
    }
  }

  #fill(code) {
    if (this.prompt.value !== code) this.prompt.value = code;
    this.prompt.rows = code.split("\n").length;
  }
}
