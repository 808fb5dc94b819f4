import pickle
import subprocess
import sys

import pytest

import activecc

SLOW_TO_LOAD = {"networkx", "numpy", "pandas", "scipy", "sklearn"}


def packages_after(code):
    """The top-level packages that a new process holds once it has run `code`."""
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {name.partition(".")[0] for name in done.stderr.splitlines()[-1].split()}


def test_importing_loads_no_large_library():
    code = "import activecc; dir(activecc); activecc.ActiveCCError; activecc.errors.InputError"
    assert not packages_after(code) & SLOW_TO_LOAD


def test_help_version_and_a_wrong_usage_load_no_large_library():
    code = """
from activecc.ui.cli import BENCHMARKS, COMMANDS, main

names = ["", "benchmark", *COMMANDS, *(f"benchmark {name}" for name in BENCHMARKS)]
lines = {f"{name} --help": 0 for name in names} | {"--version": 0, "label": 2}
for line, status in lines.items():
    try:
        main(line.split())
    except SystemExit as end:
        assert end.code == status, line
"""
    assert not packages_after(code) & SLOW_TO_LOAD


def test_the_library_is_loaded_on_first_use_but_no_extra_is():
    code = "import activecc; activecc.measures.coherence; from activecc import *"
    unneeded = {"anywidget", "dateparser", "fastapi", "matplotlib", "openai", "torch", "typer"}
    unneeded |= {"huggingface_hub", "onnxruntime", "tokenizers"}
    assert packages_after(code) & {"sklearn", *unneeded} == {"sklearn"}


def test_every_public_name_is_listed_imported_and_pickled():
    imported = {}
    exec("from activecc import *", imported)
    del imported["__builtins__"]
    assert set(imported) == set(dir(activecc)) - {
        name for name in dir(activecc) if f"activecc.{name}" == getattr(activecc, name).__name__
    }
    for name, value in imported.items():
        assert value.__name__ == name
        assert pickle.loads(pickle.dumps(value)) is value


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Sesion"):
        _ = activecc.Sesion
