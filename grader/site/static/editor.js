// The Ace editor, with marks for blanks, failing lines and suspects. bench.css colours it.

const { Range } = ace.require("ace/range");

export class Editor {
  #marks = [];
  #blanks = [];
  #replacing = false;

  /** `keys` maps a shortcut to what it does. `onEdit` hears of the student's own changes. */
  constructor(container, text, { keys, onEdit }) {
    this.ace = ace.edit(container, {
      value: text,
      mode: "ace/mode/python",
      theme: { cssClass: "kata-theme" },
      enableKeyboardAccessibility: true, // Esc leaves the editor, since Tab indents.
      textInputAriaLabel: "Your code",
      newLineMode: "unix",
      showFoldWidgets: false,
      showPrintMargin: false,
      scrollPastEnd: 0.5,
      useWorker: false,
      wrap: true,
    });
    this.ace.renderer.setScrollMargin(10, 10);
    this.session = this.ace.session;
    for (const [key, exec] of Object.entries(keys)) {
      const bindKey = { win: key, mac: `${key}|${key.replace("Ctrl", "Command")}` };
      this.ace.commands.addCommand({ name: key, bindKey, exec });
    }
    this.session.on("change", () => {
      this.mark([], []);
      this.#markBlanks();
      if (!this.#replacing) onEdit();
    });
    this.#markBlanks();
  }

  get text() {
    return this.ace.getValue();
  }

  /** The change can be undone, and the cursor stays where it was. */
  set text(text) {
    const cursor = this.ace.getCursorPosition();
    this.#replacing = true;
    this.session.doc.setValue(text);
    this.#replacing = false;
    this.ace.selection.moveToPosition(cursor);
  }

  /** Shows a line, counted from 1. With `toBlank`, selects the next `???` of that definition. */
  goTo(line, { toBlank = false } = {}) {
    const lines = this.session.doc.getAllLines();
    const found = lines.findIndex((text, row) => row >= line && /^[^\s)]|\?\?\?/.test(text));
    const column = toBlank && found >= 0 ? lines[found].indexOf("???") : -1;
    this.ace.resize(true);
    this.ace.selection.moveTo(line - 1, 0);
    this.ace.scrollToLine(Math.max(line - 3, 0), false, true);
    if (column >= 0) this.ace.selection.setRange(new Range(found, column, found, column + 3));
  }

  /** `problems` are { line, text }. `suspects` are as in grader/records.py. */
  mark(problems, suspects) {
    const notes = problems.map(({ line, text }) => ({ row: line - 1, text, type: "warning" }));
    this.session.setAnnotations(notes);
    const ranges = suspects.map(
      (s) =>
        new Range(
          s.line - 1,
          this.#units(s.line, s.column),
          s.end_line - 1,
          this.#units(s.end_line, s.end_column),
        ),
    );
    this.#marks = this.#replaceMarkers(this.#marks, ranges, "suspect");
  }

  /** Python counts characters, and JavaScript counts UTF-16 units. */
  #units(line, characters) {
    return [...this.session.getLine(line - 1)].slice(0, characters).join("").length;
  }

  #markBlanks() {
    const ranges = this.session.doc.getAllLines().flatMap((text, row) =>
      [...text.matchAll(/\?\?\?/g)].map(({ index }) => new Range(row, index, row, index + 3)),
    );
    this.#blanks = this.#replaceMarkers(this.#blanks, ranges, "blank");
  }

  #replaceMarkers(old, ranges, kind) {
    for (const marker of old) this.session.removeMarker(marker);
    return ranges.map((range) => this.session.addMarker(range, kind, "text"));
  }
}
