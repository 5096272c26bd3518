// Draws a `Chart` of grader/site/scenes.py as SVG. bench.css colours it.
import { element } from "./dom.js";

const [WIDTH, HEIGHT] = [340, 250];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 8, 8, HEIGHT - 38];
const FAR = 1e5; // Pixels. Further out, browsers stop drawing a line.

function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function fitted(marks, axis) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of marks.flatMap((mark) => mark[axis])) {
    if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return [0, 1];
  const margin = 0.04 * (high - low) || 1;
  return [low - margin, high + margin];
}

/** About five round numbers. */
function ticks([low, high]) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * ([1, 2, 5].find((n) => (high - low) / (n * power) <= 6) ?? 10);
  const first = Math.ceil(low / step);
  const candidates = Array.from({ length: 7 }, (_, n) => Number(((first + n) * step).toPrecision(6)));
  return candidates.filter((tick) => tick <= high);
}

function scale([low, high], from, to) {
  const pixel = (value) => from + ((value - low) / (high - low)) * (to - from);
  return (value) => Number(Math.min(Math.max(pixel(value), -FAR), FAR).toFixed(1));
}

/** The distance between neighbours in a grid. */
function spacing(values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  return Math.min(...sorted.slice(1).map((value, n) => value - sorted[n]));
}

function outline(shape, points, [width, height]) {
  const each = (draw) => points.map(([x, y]) => draw(x, y)).join("");
  if (shape === "dots" || shape === "spots") return each((x, y) => `M${x} ${y}h0`);
  if (shape === "crosses") return each((x, y) => `M${x - 2} ${y - 2}l4 4m0 -4l-4 4`);
  if (shape === "tiles") {
    return each((x, y) => `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`);
  }
  return points.length ? `M${points.join("L")}` : "";
}

function legend(marks) {
  const labelled = new Map(marks.filter((mark) => mark.label).map((mark) => [mark.label, mark]));
  return [...labelled.values()].map(({ shape, colour, label }) => {
    const points = ["line", "dashes"].includes(shape) ? [[0, 5], [16, 5]] : [[8, 5]];
    const d = outline(shape === "area" ? "tiles" : shape, points, [14, 10]);
    const sample = svg("svg", { viewBox: "0 0 16 10" }, svg("path", { d, class: `${shape} ${colour}` }));
    return element("span", {}, sample, label);
  });
}

/** Gives the figure, and a function that shows the frame of a given number. */
export function drawChart(chart) {
  const every = [...chart.marks, ...chart.frames.flat()];
  const xRange = chart.x_range ?? fitted(every, "x");
  const yRange = chart.y_range ?? fitted(every, "y");
  const [toX, toY] = [scale(xRange, LEFT, RIGHT), scale(yRange, BOTTOM, TOP)];
  const tiles = every.filter((mark) => mark.shape === "tiles");
  const tile = [
    (spacing(tiles.flatMap((mark) => mark.x)) * (RIGHT - LEFT)) / (xRange[1] - xRange[0]),
    (spacing(tiles.flatMap((mark) => mark.y)) * (BOTTOM - TOP)) / (yRange[1] - yRange[0]),
  ];
  function path({ shape, colour, x, y }) {
    const finite = x.map((_, n) => [x[n], y[n]]).filter((point) => !point.includes(null));
    const points = finite.map(([across, up]) => [toX(across), toY(up)]);
    return svg("path", { d: outline(shape, points, tile), class: `${shape} ${colour}` });
  }

  const text = (words, attributes) => svg("text", attributes, String(words).replace(/^-/, "−"));
  const axes = [
    ...ticks(xRange).flatMap((tick) => [
      svg("path", { d: `M${toX(tick)} ${TOP}V${BOTTOM}`, class: "grid" }),
      text(tick, { x: toX(tick), y: BOTTOM + 15 }),
    ]),
    ...ticks(yRange).flatMap((tick) => [
      svg("path", { d: `M${LEFT} ${toY(tick)}H${RIGHT}`, class: "grid" }),
      text(tick, { x: LEFT - 6, y: toY(tick) + 4, class: "left" }),
    ]),
    text(chart.x_label, { x: (LEFT + RIGHT) / 2, y: HEIGHT - 5 }),
    text(chart.y_label, { transform: `translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)` }),
  ];
  const box = { x: LEFT, y: TOP, width: RIGHT - LEFT, height: BOTTOM - TOP };
  const moving = svg("g", { class: "moving" });
  // An inner <svg> cuts off what lies outside the axes.
  const plot = svg("svg", { ...box, viewBox: Object.values(box).join(" ") }, ...chart.marks.map(path), moving);
  const about = { role: "img", "aria-label": `${chart.y_label} against ${chart.x_label}` };
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, ...about }, ...axes, plot);
  return {
    figure: element("figure", {}, picture, element("figcaption", {}, legend(every))),
    show: (frame) => moving.replaceChildren(...(chart.frames[frame] ?? []).map(path)),
  };
}
