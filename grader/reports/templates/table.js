// Searching and sorting the table of students. Only the first rows that match are laid out, which
// keeps a class of thousands quick. The view is kept in the browser's history, for Back.

const FIRST_ROWS = 100;
// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = {
  ł: "l", ø: "o", ı: "i", ß: "ss", đ: "d", ð: "d", þ: "th", æ: "ae", œ: "oe", ħ: "h", ς: "σ",
};

/** In lower case, with no accents or apostrophes: "Yıldız O’Groß" is "yildiz ogross". */
function fold(text) {
  const bare = text.replace(/['’‘ʼʻ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return [...bare.toLowerCase()].map((letter) => PLAIN[letter] ?? letter).join("");
}

/** The words of a search, in any order, so that "Patel, Asha" finds "Asha Patel". */
function wordsOf(query) {
  return fold(query).split(/[\s,;،]+/).filter(Boolean);
}

const table = document.querySelector(".students");
const body = table.tBodies[0];
const headings = [...table.querySelectorAll("th")];
const search = document.querySelector("[type=search]");
const showAll = document.querySelector("#all");
const overview = document.querySelector("#overview");
const folds = [...document.querySelectorAll("#overview details")];
const exercises = JSON.parse(table.dataset.exercises).map(fold);
const collator = new Intl.Collator(undefined, { numeric: true });
const students = [...body.rows].map((row) => ({
  row,
  name: fold(row.cells[0].textContent),
  lost: JSON.parse(row.dataset.lost).map(fold),
  text: fold([...row.cells].map((cell) => cell.textContent).join(" ")),
}));
const view = history.state ?? { query: "", column: null, ascending: true, all: false, open: null };

/** An exercise's whole name finds who lost points on it, and not on one with a longer name. */
function matches(student, word) {
  if (exercises.includes(word)) return student.lost.includes(word) || student.name.includes(word);
  return student.text.includes(word);
}

function compare(one, other) {
  const [a, b] = [one, other].map((student) => student.row.cells[view.column]);
  const order = a.dataset.number && b.dataset.number
    ? a.dataset.number - b.dataset.number
    : collator.compare(a.textContent.trim(), b.textContent.trim());
  return view.ascending ? order : -order;
}

function show(all = view.all) {
  const words = wordsOf(view.query);
  const found = students.filter((student) => words.every((word) => matches(student, word)));
  if (view.column !== null) found.sort(compare);
  const shown = all ? found : found.slice(0, FIRST_ROWS);
  body.replaceChildren(...shown.map((student) => student.row));

  let count = `Showing ${shown.length} of ${found.length}`;
  if (words.length) count += ` that match “${view.query.trim()}”, out of ${students.length}`;
  document.querySelector("output").value = count;
  showAll.hidden = shown.length === found.length;
  if (overview) overview.hidden = words.length > 0;
  headings.forEach((heading, column) => {
    heading.ariaSort = column !== view.column ? null : view.ascending ? "ascending" : "descending";
  });
}

function remember(changes) {
  history.replaceState(Object.assign(view, changes), "");
}

search.addEventListener("input", () => {
  remember({ query: search.value });
  show();
});
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  remember({ column, ascending: column !== view.column || !view.ascending });
  show();
}));
showAll.addEventListener("click", () => {
  remember({ all: true });
  show();
  body.rows[FIRST_ROWS].querySelector("a").focus();
});
addEventListener("toggle", () => remember({ open: folds.map((each) => each.open) }), true);
addEventListener("beforeprint", () => show(true));
addEventListener("afterprint", () => show());
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});

search.value = view.query;
if (view.open?.length === folds.length) folds.forEach((each, at) => { each.open = view.open[at]; });
show();
