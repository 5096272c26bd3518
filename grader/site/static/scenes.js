// The "See it work" panel: the course's moving pictures, made by the student's own functions.
import { drawChart } from "./chart.js";
import { byId, element, prose } from "./dom.js";

const PLAY_MS = 4000;

export class Scenes {
  #players = new Map();

  /** `ask(request, onPart)` sends a request, with the student's work, to Python. */
  constructor(ask) {
    this.ask = ask;
  }

  /** Draws every picture again, or only the named one. */
  async refresh(only = null) {
    const settings = Object.fromEntries([...this.#players].map(([name, p]) => [name, p.settings]));
    try {
      await this.ask({ action: "draw", only, settings }, (drawing) => this.#show(drawing));
    } catch (error) {
      this.#players.clear();
      byId("scenes").replaceChildren(element("p", { className: "lines" }, error.message));
    }
  }

  #show(drawing) {
    if (!this.#players.size) byId("scenes").replaceChildren();
    if (!this.#players.has(drawing.name)) {
      const player = new Player(drawing, () => this.refresh(drawing.name));
      this.#players.set(drawing.name, player);
      byId("scenes").append(player.section);
    }
    this.#players.get(drawing.name).load(drawing);
  }
}

/** One picture, with its sliders and its time line. */
class Player {
  settings = {};
  #charts = [];
  #captions = [];
  #animation;

  constructor({ title, controls }, onChange) {
    this.stage = element("div", { className: "stage" });
    this.caption = element("p", { className: "caption" });
    this.time = element("input", { type: "range", min: 0, ariaLabel: "Moment" });
    this.time.oninput = () => this.#pauseAt(this.time.valueAsNumber);
    const play = element("button", { onclick: () => this.#play() }, "Play");
    this.timeline = element("div", { className: "control" }, play, this.time);
    const sliders = controls.map((control) => this.#slider(control, onChange));
    const row = element("div", { className: "controls" }, sliders, this.timeline);
    this.section = element("section", {}, element("h3", {}, title), row, this.caption, this.stage);
  }

  load({ scene, problem }) {
    this.#charts = (scene?.charts ?? []).map(drawChart);
    this.#captions = scene?.captions ?? [];
    this.stage.replaceChildren(...this.#charts.map((chart) => chart.figure));
    const frames = Math.max(1, ...(scene?.charts ?? []).map((chart) => chart.frames.length));
    this.time.max = frames - 1;
    this.timeline.hidden = frames === 1;
    this.#pauseAt(frames - 1);
    if (problem) this.caption.replaceChildren(...prose(problem));
    else if (!matchMedia("(prefers-reduced-motion)").matches) this.#play();
  }

  #slider({ name, label, values, position }, onChange) {
    const shown = element("output", {}, String(values[position]));
    const input = element("input", { type: "range", min: 0, max: values.length - 1, name });
    input.value = position;
    input.oninput = () => (input.ariaValueText = shown.value = values[input.value]);
    input.onchange = () => {
      this.settings[name] = input.valueAsNumber;
      onChange();
    };
    return element("label", { className: "control" }, label, input, shown);
  }

  #play() {
    const [start, last] = [performance.now(), Number(this.time.max)];
    const step = () => {
      const frame = Math.min(Math.round((last * (performance.now() - start)) / PLAY_MS), last);
      this.#pauseAt(frame);
      if (frame < last) this.#animation = requestAnimationFrame(step);
    };
    step();
  }

  #pauseAt(frame) {
    cancelAnimationFrame(this.#animation);
    this.time.value = frame;
    this.caption.textContent = this.#captions[frame] ?? "";
    for (const chart of this.#charts) chart.show(frame);
  }
}
