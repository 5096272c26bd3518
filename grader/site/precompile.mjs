// Merges the zips in ./in into ./out.zip, and compiles their Python with the browser's own.
// Left to the browser, compiling would be two thirds of every page's start-up time.
// vendor.py runs this in a folder that also holds Pyodide.
import { loadPyodide } from "./pyodide.mjs";

const python = await loadPyodide({ indexURL: process.cwd() });
python.mountNodeFS("/scratch", process.cwd());
python.runPython(`
import marshal, re, warnings, zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

NEVER_IMPORTED = re.compile(
    r"/tests/|_tests[.]cpython|[.](pyi|pxd|pyx|h|c|a)$"
    r"|^numpy/f2py/|^pygments/lexers/(?!__init__|_mapping|python|diff)"
)
HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # Used without a look at the source.
warnings.simplefilter("ignore")

files = {}
for path in sorted(Path("/scratch/in").iterdir()):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not NEVER_IMPORTED.search(name)]
        files |= {name: archive.read(name) for name in names}

with zipfile.ZipFile("/scratch/out.zip", "w", zipfile.ZIP_DEFLATED) as merged:
    for name, content in files.items():
        if name.endswith(".py"):
            compiled = HEADER + marshal.dumps(compile(content, name, "exec", dont_inherit=True))
            if name.startswith("grader/"):  # It keeps its source, for a traceback worth reporting.
                merged.writestr(cache_from_source(name), compiled)
            else:
                name, content = name + "c", compiled
        merged.writestr(name, content)
`);
