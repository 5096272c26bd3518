// A student's work and progress, in this browser's storage. Sites that share a host keep apart.

const SITE = new URL("..", import.meta.url).pathname;
const CHECKPOINTS = 20;

export class Store {
  /** `onTrouble` is called if the browser will not store something. */
  constructor(kata, onTrouble = () => {}) {
    this.prefix = `gradient-kata:${SITE}:${kata}:`;
    this.onTrouble = onTrouble;
    this.lastSeen = this.get("work");
  }

  get(name) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + name));
    } catch {
      return null; // Storage is turned off.
    }
  }

  /** Whether it was stored. */
  set(name, value) {
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(value));
      return true;
    } catch {
      this.onTrouble();
      return false;
    }
  }

  /** If another tab saved something that this one has not seen, that is kept as a version. */
  save(text) {
    const stored = this.get("work");
    if (stored !== null && stored !== this.lastSeen) {
      if (!this.keep(stored, "written in another tab")) return false;
    }
    const saved = this.set("work", text);
    if (saved) this.lastSeen = text;
    return saved;
  }

  /** Calls back with the new text whenever another tab has changed the work. */
  follow(onChange) {
    const look = () => {
      const stored = this.get("work");
      if (stored === null || stored === this.lastSeen) return;
      this.lastSeen = stored;
      onChange(stored);
    };
    for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, look);
  }

  /** Whether the text is now among the versions. Only a checkpoint is ever dropped again. */
  keep(text, reason, { checkpoint = false } = {}) {
    const versions = this.versions();
    if (versions.some((v) => v.text === text && (checkpoint || !v.checkpoint))) return true;
    for (const old of versions.filter((v) => v.checkpoint).slice(CHECKPOINTS - 1)) {
      localStorage.removeItem(this.prefix + old.name);
    }
    // Each has its own key, so that two tabs never write over one list.
    const name = `version:${Date.now()}:${Math.random()}`;
    return this.set(name, { name, text, reason, checkpoint, time: Date.now() });
  }

  /** The newest first. */
  versions() {
    if (this.get("work") === null) return [];
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(`${this.prefix}version:`))
      .map((key) => this.get(key.slice(this.prefix.length)))
      .sort((a, b) => b.time - a.time);
  }
}
