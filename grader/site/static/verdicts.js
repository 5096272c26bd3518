// The "Checks" panel: a button for each exercise, and the chosen one's verdict and hints.
// A verdict is a `Verdict` of grader/site/browser.py, which has all of the wording.
import { byId, element, prose } from "./dom.js";

const MARKS = { passed: "✓", mistake: "✗", waiting: "…", todo: "○", unchecked: "○" };

export class Verdicts {
  #verdicts = new Map();
  #buttons = new Map();
  #chosen;

  /** `actions` has `open(name, verdict)`, `goTo(line)` and `tryOut(call)`. */
  constructor(kata, store, actions) {
    Object.assign(this, { kata, store, actions });
    for (const name of kata.exercises) {
      const onclick = () => {
        this.choose(name);
        actions.open(name, this.#verdicts.get(name));
      };
      this.#buttons.set(name, element("button", { onclick }));
      this.#label(name);
    }
    byId("exercises").append(...this.#buttons.values());
  }

  get all() {
    return [...this.#verdicts.values()];
  }

  add(verdict) {
    this.#verdicts.set(verdict.name, verdict);
    this.#label(verdict.name);
    if (verdict.name === this.#chosen) this.choose(verdict.name);
  }

  /** With no name, every exercise has passed. */
  choose(name) {
    this.#chosen = name;
    for (const [other, button] of this.#buttons) button.ariaPressed = other === name;
    const verdict = this.#verdicts.get(name);
    const parts = verdict ? this.#details(verdict) : name ? [] : this.#finished();
    byId("verdict").replaceChildren(element("div", {}, parts));
  }

  /** A check that ended early. What it did not reach is no longer known. */
  interrupted(unreached, title, text) {
    for (const name of unreached) {
      this.#verdicts.delete(name);
      this.#label(name);
    }
    for (const button of this.#buttons.values()) button.ariaPressed = false;
    const heading = element("h3", { className: "mistake" }, element("span", {}, prose(title)));
    byId("verdict").replaceChildren(heading, element("p", { className: "lines" }, prose(text)));
  }

  #label(name) {
    const verdict = this.#verdicts.get(name);
    const button = this.#buttons.get(name);
    const state = verdict?.state ?? "unchecked";
    button.className = state;
    button.dataset.exercise = name;
    button.title = verdict ? `${verdict.summary}, ${verdict.score} of ${verdict.most} points` : "";
    button.replaceChildren(element("span", { className: "mark" }, MARKS[state]), name);
  }

  #details(verdict) {
    const { name, state, line } = verdict;
    const place = element("button", { className: "link", onclick: () => this.actions.goTo(line) });
    place.append(`line ${line}`);
    const points = element("span", { className: "quiet" }, `${verdict.score} of ${verdict.most} points`);
    const title = element("span", {}, element("code", {}, name), " ", prose(verdict.summary));
    const rows = verdict.rows.map(([label, text]) => this.#row(label, text));
    return [
      element("h3", { className: state }, title, line && place, points),
      verdict.diagnosis && element("p", { className: "advice" }, prose(verdict.diagnosis)),
      verdict.note && element("p", { className: "lines" }, prose(verdict.note)),
      rows.length > 0 && element("dl", {}, rows.flat()),
      state !== "passed" && this.#hints(verdict),
      verdict.checks.length > 0 && this.#checks(verdict),
    ];
  }

  #row(label, text) {
    const onclick = () => this.actions.tryOut(text);
    const tryIt = label === "call" && element("button", { className: "link", onclick }, "try it");
    return [element("dt", {}, label), element("dd", {}, text, " ", tryIt)];
  }

  #hints({ name, hints }) {
    const seen = this.store.get(`hints:${name}`) ?? [];
    const shown = hints.filter((hint) => seen.includes(hint));
    const next = hints.find((hint) => !seen.includes(hint));
    const list = element("div", { className: "hints" });
    const add = (hint) => {
      const label = element("b", {}, `Hint ${hints.indexOf(hint) + 1} of ${hints.length}. `);
      list.append(element("p", {}, label, prose(hint)));
    };
    shown.forEach(add);
    const onclick = () => {
      this.store.set(`hints:${name}`, [...seen, next]);
      this.choose(this.#chosen);
      byId("hint")?.focus();
      byId("verdict").querySelector(".hints").scrollIntoView({ block: "nearest" });
    };
    const label = shown.length ? "Another hint" : "Show a hint";
    if (next) list.append(element("button", { id: "hint", onclick }, label));
    return list;
  }

  #checks({ checks, state }) {
    const states = new Map([[true, "passed"], [false, "mistake"], [null, "unchecked"]]);
    const items = checks.map(({ title, passed }) => {
      const mark = element("span", { className: "mark" }, MARKS[states.get(passed)]);
      return element("li", { className: states.get(passed) }, mark, prose(title));
    });
    const summary = element("summary", {}, "What is checked");
    return element("details", { open: state === "passed" }, summary, element("ul", {}, items));
  }

  #finished() {
    const { file, next } = this.kata;
    const download = element("button", { onclick: () => byId("download").click() }, `Download ${file}`);
    const onward = next && element("a", { className: "button", href: next.address }, `Next: ${next.title} →`);
    return [
      element("h3", { className: "passed" }, "Every exercise passes. Well done."),
      element("p", { className: "actions" }, download, onward),
    ];
  }
}
