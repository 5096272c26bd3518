// Starts Python, and passes each of the page's requests to grader/site/browser.py.
import createPyodideModule from "../vendor/pyodide/pyodide.asm.js";
import { loadPyodide } from "../vendor/pyodide/pyodide.js";
import { Clock } from "./clock.js";

const LIBRARIES = "/libraries";
const COURSE = "/course";

async function bytesOf(path) {
  // "no-cache" asks the host whether the file has changed, so a corrected course arrives at once.
  const response = await fetch(new URL(path, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${response.url} gave the status ${response.status}`);
  return response.arrayBuffer();
}

async function start() {
  const indexURL = new URL("../vendor/pyodide/", import.meta.url).href;
  const [python, libraries, engine, course] = await Promise.all([
    loadPyodide({ indexURL, createPyodideModule }),
    bytesOf("../vendor/libraries.zip"),
    bytesOf("../vendor/engine.zip"),
    bytesOf("../course.zip"),
  ]);
  python.unpackArchive(libraries, "zip", { extractDir: LIBRARIES });
  python.unpackArchive(engine, "zip", { extractDir: LIBRARIES });
  python.unpackArchive(course, "zip", { extractDir: COURSE });
  python.runPython(`import sys; sys.path.append("${LIBRARIES}")`);
  const clock = new Clock();
  python.setInterruptBuffer(clock);
  const send = (part) => postMessage({ part: JSON.parse(part) });
  return python.pyimport("grader.site.browser").Browser(COURSE, clock, send);
}

const starting = start();

onmessage = async ({ data: request }) => {
  try {
    const browser = await starting;
    postMessage({ begun: true });
    browser.answer(JSON.stringify(request));
    postMessage({ done: true });
    browser.prepare();
  } catch (error) {
    postMessage({ broken: String(error.message ?? error) });
  }
};
