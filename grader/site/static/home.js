// Shows each kata's points, and points the button at the one to go on with.
import { byId } from "./dom.js";
import { Store } from "./store.js";

function show() {
  const katas = [...document.querySelectorAll("[data-kata]")].map((row) => {
    const store = new Store(row.dataset.kata);
    const begun = store.get("work") !== null;
    return { row, begun, score: store.get("score") ?? 0, most: Number(row.dataset.points) };
  });
  if (!katas.some((kata) => kata.begun)) return;
  for (const { row, score, most } of katas.filter((kata) => kata.begun)) {
    row.querySelector("progress").value = score;
    row.querySelector(".points").textContent = `${score} of ${most}`;
    row.classList.toggle("done", score >= most);
  }
  const sum = (key) => Number(katas.reduce((total, kata) => total + kata[key], 0).toFixed(2));
  byId("total").textContent = `${sum("score")} of ${sum("most")} points`;
  const open = katas.filter((kata) => kata.score < kata.most);
  const next = open.findLast((kata) => kata.begun) ?? open[0];
  byId("go-on").hidden = !next;
  if (next) {
    byId("go-on").href = next.row.querySelector("a").href;
    byId("go-on").textContent = `Continue with “${next.row.querySelector("b").textContent}”`;
  }
}

show();
for (const event of ["storage", "pageshow"]) addEventListener(event, show);
