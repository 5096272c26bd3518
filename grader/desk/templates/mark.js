// The marking page: the running total, reading through a group, and never losing a half-made mark.
const mark = document.querySelector("#mark");
const { score, comment, then } = mark.elements;
const items = [...mark.querySelectorAll("[name=item]")];
const list = document.querySelector(".members");
const members = [...list.children];
const tick = (member) => member.querySelector("input");
const mistakes = [...document.querySelectorAll(".mistakes li")];
const madeBy = (mistake) => members.filter((member) => member.dataset.mistake === mistake.dataset.mistake);
const boxes = [...items, ...members.map(tick)];
let current = members.findIndex((member) => member.ariaCurrent);
let saved = false;

/** The points that saving would give, or null if it would give none. The server has the last word. */
function total() {
  const ticked = items.filter((item) => item.checked);
  const most = Number(mark.dataset.most);
  score.placeholder = ticked.length && mark.elements.from_full_marks ? most : mark.dataset.automatic;
  const start = score.value.trim() || score.placeholder;
  if ((start === "" && !ticked.length) || Number.isNaN(Number(start))) return null;
  const sum = ticked.reduce((points, item) => points + Number(item.dataset.points), Number(start));
  return Math.round(100 * Math.min(Math.max(sum, 0), most)) / 100;
}

function update() {
  document.querySelector("#total").value = `${total() ?? "–"} / ${mark.dataset.most}`;
  const count = members.filter((member) => tick(member).checked).length;
  document.querySelector("#save span").textContent = members.length > 1 ? `for ${count} of ${members.length}` : "";
  for (const mistake of mistakes) {
    const ticks = madeBy(mistake).map((member) => tick(member).checked);
    tick(mistake).checked = !ticks.includes(false);
    tick(mistake).indeterminate = ticks.includes(true) && ticks.includes(false);
  }
}

function isEdited() {
  return [score, comment].some((field) => field.value !== field.defaultValue)
    || items.some((item) => item.checked !== item.defaultChecked);
}

async function read(place) {
  members[current].ariaCurrent = null;
  current = (place + members.length) % members.length;
  const member = members[current];
  member.ariaCurrent = "true";
  list.scrollTop = member.offsetTop - list.clientHeight / 2;
  const handle = tick(member).value.split(" ")[0];
  const response = await fetch(`${list.dataset.answers}&student=${handle}`);
  const html = await response.text();
  if (!response.ok) complain("That answer cannot be shown. Reload the page.");
  else if (member === members[current]) document.querySelector("#answer").innerHTML = html;
}

addEventListener("input", update);

// A mistake's box ticks everyone who made it, and its words show the first of them.
for (const mistake of mistakes) {
  tick(mistake).addEventListener("click", (event) => {
    for (const member of madeBy(mistake)) tick(member).checked = event.target.checked;
  });
  mistake.querySelector("button").addEventListener("click", () => read(members.indexOf(madeBy(mistake)[0])));
}

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.score) score.value = button.dataset.score;
  if (list.contains(button)) read(members.indexOf(button.parentElement));
  update();
  // Leaving by a link saves the mark on the way.
  const link = event.target.closest("a");
  if (link && isEdited() && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const usual = then.value;
    then.value = link.getAttribute("href");
    send(mark);
    then.value = usual;
  }
});

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey;
  if (event.key === "Enter") {
    // Links, other buttons and the rubric's forms keep their Enter. Shift+Enter starts a line.
    const ours = event.target === document.body || event.target.form === mark
      || event.target.matches("#members button, #members input");
    if (!ours || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) mark.requestSubmit();
  } else if (!takesText(event.target) && !modified && members.length > 1) {
    if (event.key === "l") read(current + 1);
    if (event.key === "h") read(current - 1);
    if (event.key === "x") tick(members[current]).click();
  }
});

// Changing the rubric reloads the page, so the mark in hand is put by and then restored.
addEventListener("saved", (event) => {
  saved = true;
  if (!("keepsDraft" in event.target.dataset)) return;
  const handle = tick(members[current]).value.split(" ")[0];
  const address = new URL(location);
  address.searchParams.set("student", handle);
  history.replaceState(null, "", address);
  const ticks = Object.fromEntries(boxes.map((box) => [box.value, box.checked]));
  sessionStorage.draft = JSON.stringify({ score: score.value, comment: comment.value, ticks });
});
addEventListener("beforeunload", (event) => !saved && isEdited() && event.preventDefault());

if (sessionStorage.draft) {
  const draft = JSON.parse(sessionStorage.draft);
  sessionStorage.removeItem("draft");
  [score.value, comment.value] = [draft.score, draft.comment];
  boxes.forEach((box) => { box.checked = draft.ticks[box.value] ?? box.checked; });
}
update();
