from pathlib import Path

import pandas as pd
import pytest
from scipy.spatial.distance import cdist

SMALL = "--seeds 2 --budget 4 --step 2 --jobs 1"
PLUG_INS = """
class Surest:
    def score(self, candidates):
        return candidates.p_same

class Broken:
    def score(self, candidates):
        raise RuntimeError("[bold]oops")
"""


@pytest.fixture
def compare(cli, blobs):
    pd.DataFrame(blobs[0], columns=["x", "y"]).assign(kind=blobs[1]).to_csv("[b].csv", index=False)
    Path("mine.py").write_text(PLUG_INS)

    def run(arguments, clusterer="pckmeans", status=0):
        return cli(f"compare --clusterer {clusterer} {SMALL} {arguments}", status=status)

    return run


def test_writes_results_and_a_plot_and_resumes(compare):
    arguments = "iris [b].csv --truth kind --strategy mine.py:Surest --strategy random --plot c.svg"
    out = compare(arguments).out
    assert "[b]" in out and "first minus second" in out
    assert "<svg" in Path("c.svg").read_text()
    first = pd.read_csv("comparison.csv")
    assert len(first) == 2 * 3 * 2 * 3
    again = compare(f"{arguments} --json")
    assert "12 finished cells" in again.err and "random-shortlist" in again.err
    assert pd.read_csv("comparison.csv").equals(first)
    found = again.json
    assert [row["data"] for row in found["differences"]] == ["iris", "[b]", "(all)"] * 3
    assert sum(row["mean_rank"] for row in found["ranks"]) == 6 and len(found["tests"]) == 9


def test_a_matrix_of_distances_and_a_papers_table(compare, blobs):
    X, y = blobs
    matrix = pd.DataFrame(cdist(X, X)).add_prefix("to ").assign(kind=["", *y[1:]])
    matrix.to_csv("d.csv", index=False)
    result = compare(
        "d.csv --truth kind --metric precomputed --at 2 --table t.tex --table t.md", "committee"
    )
    assert "left out 1 row" in result.err
    assert pd.read_csv("comparison.csv")["ari"].min() > 0.9
    assert "ARI after 2 answers" in Path("t.md").read_text("utf-8")
    assert r"Data & default & random \\" in Path("t.tex").read_text("utf-8")


def test_a_failing_strategy_does_not_end_the_rest(compare):
    err = compare("iris --strategy mine.py:Broken --strategy random --no-control", status=1).err
    assert "2 cells of mine.py:Broken + pckmeans on iris failed: RuntimeError: [bold]oops" in err
    assert set(pd.read_csv("comparison.csv")["strategy"]) == {"random"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("[b].csv", "--truth"),
        ("[b].csv --truth kind --out [b].csv", "overwritten"),
        ("iris --strategy mine.py:Absent", "defines no"),
        ("iris --strategy nup", "npu"),
        ("iris --plot curves.doc", ".png"),
        ("iris --table t.doc", ".tex"),
        ("iris --at 3", "--step"),
        ("iris --noise 10", "0 to 1"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_no_file(compare, arguments, cause):
    assert cause in compare(arguments, status=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["[b].csv", "mine.py"]
