// Compiles the standard library and the wheels with the browser's own Python, when the site is
// built. Left to the browser, that would be two thirds of every page's start-up time.
// It runs in vendor.py's scratch folder.
import { loadPyodide } from "./made/pyodide/pyodide.js";
import createPyodideModule from "./made/pyodide/pyodide.asm.js";

const python = await loadPyodide({ indexURL: "made/pyodide/", createPyodideModule });
python.mountNodeFS("/scratch", process.cwd());
python.runPython(`
import marshal, re, warnings, zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path

NEVER_IMPORTED = re.compile(r"/tests/|^numpy/f2py/|_tests\\.cpython|\\.(pyi|pxd|pyx|h|c|a)$")
warnings.simplefilter("ignore")

def merge(archives, target):
    files = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not NEVER_IMPORTED.search(name)]
            files |= {name: archive.read(name) for name in names}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as merged:
        for name, content in files.items():
            if name.endswith(".py"):
                code = compile(content, name, "exec", dont_inherit=True)
                name, content = name + "c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            merged.writestr(name, content)

standard = "/scratch/made/pyodide/python_stdlib.zip"
merge([standard], standard)
merge(sorted(Path("/scratch/wheels").glob("*.whl")), "/scratch/made/libraries.zip")
`);
