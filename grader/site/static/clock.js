// Interrupts Python when its time is up, with no second thread and no special HTTP headers.
//
// Pyodide reads entry 0 of its "interrupt buffer" every few dozen instructions, and raises the
// signal of that number. Here entry 0 is a getter that looks at the time.

const SIGINT = 2;
const AGAIN_MS = 20;

export class Clock {
  #deadline = Infinity;

  get 0() {
    if (performance.now() < this.#deadline) return 0;
    this.#deadline = performance.now() + AGAIN_MS; // in case the code catches the interruption
    return SIGINT;
  }

  set 0(_cleared) {}

  /** The page is told too, since only it can stop a loop that is not in Python. */
  start(seconds) {
    this.#deadline = performance.now() + 1000 * seconds;
    postMessage({ allowed: seconds });
  }

  stop() {
    this.#deadline = Infinity;
    postMessage({ allowed: null });
  }
}
