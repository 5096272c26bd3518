// How the class report and the marking desk match what is typed against a student.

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
