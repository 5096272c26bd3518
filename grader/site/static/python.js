// The page's side of the worker: one request at a time, and a new worker when one is lost.

const GRACE_SECONDS = 2;

/** A request that did not finish. `why` is "stopped", "stuck" or "broken". */
export class Interrupted extends Error {
  constructor(why, message) {
    super(message);
    this.why = why;
  }
}

export class Python {
  #worker;
  #queue = [];
  #watchdog;

  /** `onState` is given "starting", "busy" or "idle". */
  constructor(onState) {
    this.onState = onState;
  }

  /** Each part of the answer goes to `onPart` as it comes. The promise settles after the last. */
  ask(request, onPart) {
    return new Promise((resolve, reject) => {
      this.#queue.push({ request, onPart, resolve, reject });
      if (this.#queue.length === 1) this.#sendNext();
    });
  }

  /** Gives up everything that was asked. */
  stop() {
    const dropped = this.#queue.splice(0);
    if (dropped.length) this.#discardWorker();
    for (const job of dropped) job.reject(new Interrupted("stopped", "You stopped it."));
    this.onState("idle");
  }

  #sendNext() {
    if (!this.#queue.length) return this.onState("idle");
    this.onState(this.#worker ? "busy" : "starting");
    if (!this.#worker) {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      this.#worker.onmessage = ({ data }) => this.#receive(data);
      this.#worker.onerror = (event) => this.#lose("broken", event.message ?? "It did not load.");
    }
    this.#worker.postMessage(this.#queue[0].request);
  }

  #receive(message) {
    if ("allowed" in message) this.#watch(message.allowed);
    else if (message.begun) this.onState("busy");
    else if (message.part) this.#queue[0].onPart(message.part);
    else if (message.broken) this.#lose("broken", message.broken);
    else {
      this.#queue.shift().resolve();
      this.#sendNext();
    }
  }

  /** Code that outlasts its time has not heeded the worker's clock. */
  #watch(seconds) {
    clearTimeout(this.#watchdog);
    if (seconds === null) return;
    const giveUp = () => this.#lose("stuck", "It had to be stopped. Does a loop never end?");
    this.#watchdog = setTimeout(giveUp, 1000 * (seconds + GRACE_SECONDS));
  }

  #lose(why, message) {
    this.#discardWorker();
    this.#queue.shift()?.reject(new Interrupted(why, message));
    this.#sendNext();
  }

  #discardWorker() {
    clearTimeout(this.#watchdog);
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = undefined;
  }
}
