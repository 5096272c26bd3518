"""The kit's notebooks, in a real kernel."""

import base64
import os
import re

import nbformat
import pytest
from handout_support import CLASSIFIER, OWN_POINTS, PARTLY, must
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from support import GRADER, ROOT, SOLUTION, grade, grader, write_files

from grader.public.lessons import without_terminal


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    must(*GRADER, "handout", folder, "--notebooks", "--course", ROOT)
    return folder


def filled(kit, source):
    notebook = nbformat.read((kit / CLASSIFIER).with_suffix(".ipynb"), 4)
    written = {code.partition("(")[0]: f"def {code}" for code in source.split("\ndef ")[1:]}
    for cell in notebook.cells:
        if cell.cell_type == "code" and (name := re.search(r"^def (\w+)", cell.source, re.M)):
            cell.source = written.get(name[1], cell.source)
    return notebook


def without(notebook, *beginnings):
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith(beginnings)]
    return notebook


def execute(folder, notebook, **kernel):
    """Any untagged cell that raises fails the test."""
    NotebookClient(notebook, timeout=120).execute(cwd=str(folder), **kernel)
    return {cell.source: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def printed(outputs):
    return "".join(output.text for output in outputs)


def test_each_notebook_holds_its_whole_lesson_and_stub(kit):
    stubs = list(kit.glob("exercises/*/*.stub"))
    assert len(stubs) == len(list(ROOT.glob("solutions/0*")))
    for stub in stubs:
        notebook = nbformat.read(stub.with_suffix(".ipynb"), 4)
        nbformat.validate(notebook)
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        assert set(stub.read_text("utf-8").split()) <= set(code.split())
        lesson = without_terminal(stub.with_name("README.md").read_text("utf-8"))
        held = "\n".join(cell.source for cell in notebook.cells)
        assert set(re.sub(r"```python|```|\S*\]\(pictures\S*", "", lesson).split()) <= set(
            held.split()
        )
        assert held.count("](data:image/png;base64,") == lesson.count("](pictures/") > 0
        heading = ""
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and cell.source.startswith("## "):
                heading = cell.source.partition("\n")[0]
            elif name := re.match(r"# \d+ points\ndef (\w+)", cell.source):
                assert f"`{name[1]}`" in heading


def test_a_partly_filled_notebook_is_told_and_graded_as_the_script_is(kit, tmp_path):
    notebook = without(filled(kit, PARTLY), "plot(", "hand_in(")
    for cell in notebook.cells:
        if "feature_weights(" in cell.source and "???" not in cell.source:
            cell.metadata.tags = ["raises-exception"]  # The lesson's example needs it.
    typo = new_code_cell('hint("typo")', metadata={"tags": ["raises-exception"]})
    notebook.cells += [new_code_cell('hint("loss_grad")'), typo]
    outputs = execute((kit / CLASSIFIER).parent, notebook)
    (blank,) = (source for source in outputs if "???" in source)
    assert printed(outputs[blank]).count("This cell still holds a ???") == 1
    assert printed(outputs['check("feature_weights")']).endswith("to do\n")
    assert printed(outputs['check("train")']).endswith("waiting on loss_grad\n")
    assert printed(outputs['hint("loss_grad")']).startswith("Hint 1 of 3 for loss_grad")
    assert printed(outputs['hint("typo")']).startswith("There is no exercise called 'typo'.")

    def placeless(text):
        return re.sub(r" +classifier\.(py:|ipynb, cell \d+, line )\d+|\(line \d+\)", "", text)

    write_files(kit, {CLASSIFIER: PARTLY})
    script = placeless(grader("progress", "--kata", "classifier", cwd=kit).stdout)
    assert placeless(printed(outputs['check("02_classifier")'])) == script
    failure = placeless(printed(outputs['check("loss_grad")'])).partition("\n\n")[2]
    assert "expected" in failure and failure in script

    students = grade(tmp_path, {"a.py": PARTLY, "b.ipynb": nbformat.writes(notebook)})
    for student in students.values():
        scores = {name: result["score"] for name, result in student["exercises"].items()}
        assert scores == OWN_POINTS | {"train": 10}


def test_the_live_functions_are_drawn_and_checked_and_no_saved_copy_is(kit):
    notebook = without(filled(kit, SOLUTION), "check(", "hand_in(")
    notebook.cells.append(new_code_cell('check("02_classifier")'))
    write_files((kit / CLASSIFIER).parent, {"Untitled.ipynb": nbformat.writes(notebook)})
    early, again = 'check("sigmoid")  # before it is written', 'check("sigmoid")  # spoilt'
    notebook.cells.insert(4, new_code_cell(early))
    notebook.cells += [new_code_cell("def sigmoid(x):\n    return x"), new_code_cell(again)]
    outputs = execute((kit / CLASSIFIER).parent, notebook)
    (kit / CLASSIFIER).with_name("Untitled.ipynb").unlink()
    assert printed(outputs[early]).endswith("to do\n")
    assert "40/40 points. Every exercise passes." in printed(outputs['check("02_classifier")'])
    assert printed(outputs[again]).startswith("[!!] sigmoid")
    pictures = [base64.b64decode(o.data["image/png"]) for o in outputs['plot("classifier")']]
    assert len(pictures) >= 2 and all(png.startswith(b"\x89PNG") for png in pictures)


def test_a_notebook_works_with_no_kit_beside_it_and_gets_the_same_grade(kit, tmp_path):
    notebook = without(filled(kit, SOLUTION), "plot(")
    engine = "import grader; print(grader.__file__)"
    notebook.cells.append(new_code_cell(engine))
    nbformat.write(notebook, tmp_path / "classifier.ipynb")
    outputs = execute(tmp_path, notebook, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert printed(outputs[engine]).startswith(str(tmp_path))
    assert "40/40 points" in printed(outputs['check("02_classifier")'])
    assert "40/40 points" in printed(outputs['hand_in("classifier")'])
    assert grade(tmp_path, {"s001.ipynb": nbformat.writes(notebook)})["s001"]["score"] == 40
