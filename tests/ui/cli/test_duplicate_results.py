"""What the commands write and say of duplicates."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from activecc import ActiveCCError, load_dataset, open_session, read_constraints

N = 30  # things, of which the first 20 are in both lists


def read(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


@pytest.fixture(autouse=True)
def lists(tmp_path):
    """a.csv; b.csv, with its first 20 rows in capitals; and all.csv, with both."""
    rng = np.random.default_rng(0)

    def words():
        return ["".join(rng.choice(list("abcdefghiklmnoprstuvw"), 7)) for _ in range(N)]

    a = pd.DataFrame(
        {
            "name": [
                f"{first} {last}".title() for first, last in zip(words(), words(), strict=True)
            ],
            "street": [f"{n + 3} {word} road" for n, word in enumerate(words())],
            "zip": [f"0{n}" for n in rng.integers(1_000, 9_999, N)],
            "label": range(N),
        }
    )
    b = a[:20].assign(name=a["name"].str.upper())
    a.loc[0, "street"] = ""
    a.to_csv(tmp_path / "a.csv", index=False)
    b.to_csv(tmp_path / "b.csv", index=False)
    both = pd.concat([a.assign(source="a"), b.assign(source="b")])
    both.to_csv(tmp_path / "all.csv", index=False)


def test_two_files_give_all_their_rows_or_one_for_each_thing(cli):
    done = cli("label a.csv --link b.csv --truth label --out rows.csv --merged first.csv")
    assert "a.csv: 20 of 30 rows found a partner." in done.out and "first.csv" in done.out
    rows, a, b = read("rows.csv"), read("a.csv"), read("b.csv")
    assert rows[list(a)].equals(pd.concat([a, b], ignore_index=True))
    assert rows.loc[N, ["source", "source_row"]].tolist() == ["b.csv", "2"]
    result = cli("export a.csv.journal.jsonl --merged m.csv --report r.html --json").json
    assert (result["clusters"], result["duplicates"], result["f1"]) == (N, 20, 1)
    merged = read("m.csv")
    assert merged.equals(read("first.csv")) and merged["cluster"].equals(rows["cluster"][:N])
    assert merged[["name", "zip"]].equals(a[["name", "zip"]])
    assert merged["street"][0] == b["street"][0]
    assert merged["rows"][[0, 20]].tolist() == ["a.csv:2; b.csv:2", "a.csv:22"]
    assert "b.csv: 20 of 20 rows found a partner." in Path("r.html").read_text("utf-8")
    with open_session("a.csv.journal.jsonl") as session:
        assert session.merged()["zip"].tolist() == merged["zip"].tolist()
        assert session.to_frame()["source_row"].tolist() == list(map(int, rows["source_row"]))


@pytest.mark.parametrize("data", ["--duplicates", "--link b.csv"])
def test_a_merged_cell_keeps_its_format(cli, needs, data):
    needs("openpyxl")
    import openpyxl

    frame = pd.read_csv("a.csv")
    pd.concat([frame, frame[1:2] if "dup" in data else None]).to_excel("a.xlsx", index=False)
    book = openpyxl.load_workbook("a.xlsx")
    for cell in book.active["C"]:
        cell.number_format = "00000"
    book.save("a.xlsx")
    cli(f"label a.xlsx {data} --truth label --merged m.xlsx")
    cli("export a.xlsx.journal.jsonl --merged m.csv")
    assert read("m.csv")["zip"].equals(read("a.csv")["zip"])
    cell = openpyxl.load_workbook("m.xlsx").active["C31"]
    assert (cell.value, cell.number_format) == (frame["zip"][29], "00000")


@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
def test_no_output_replaces_either_list(cli, name):
    before, linked = Path(name).read_bytes(), "a.csv --link b.csv --truth label"
    Path("said.csv").write_text("i,j,same\n0,30,1\n")
    cli(f"label {linked} --journal j.jsonl")
    for command, options in {
        f"label {linked}": "out merged write-sheet journal",
        "label a.csv --journal j.jsonl": "out merged",
        "export j.jsonl": "out merged constraints model",
        "assign j.jsonl all.csv": "out",
        f"cluster {linked} -c said.csv": "out merged",
        f"prune {linked} -c said.csv": "out verdicts",
        f"simulate {linked}": "out merged constraints-out",
    }.items():
        for option in options.split():
            cli(f"{command} --{option} {name}", status=2)
            assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label iris --merged m.csv", "--duplicates"),
        ("label schools --duplicates --merged m.pdf", "End its name"),
        ("label all.csv --duplicates --merged m.csv --out m.csv", "two outputs"),
        ("simulate all.csv --truth label --duplicates --choices", "--choices"),
        ("simulate all.csv --truth label --duplicates --mistakes borderline", "--mistakes"),
        ("cluster all.csv --duplicates --label-column label -k 3", "number of clusters"),
        ("audit all.csv --duplicates --label-column label --coherence local", "--coherence"),
        ("compare schools", "simulate schools --duplicates"),
        ("compare all.csv --truth label --duplicates", "simulate all.csv --duplicates"),
        ("benchmark quality schools", "--duplicates"),
        ("benchmark duplicates empty", "no CSV file"),
    ],
)
def test_what_has_no_meaning_is_refused(cli, line, message):
    Path("empty").mkdir()
    assert message in " ".join(cli(line, status=2).err.split())
    assert not list(Path().glob("m.*")) + list(Path().glob("*.jsonl"))


@pytest.mark.slow
def test_simulate_scores_pairs(cli, needs):
    needs("matplotlib")
    line = "simulate all.csv --truth label --source-column source --budget 4 --spot-check 5"
    result = cli(f"{line} --json").json
    assert result["curve"][0] == {"questions": 0, "precision": 1, "recall": 1, "f1": 1}
    assert result["questions"] == 4 and result["accuracy"]["n_judged"] == 5
    assert not {"ari", "unconstrained", "coherence"} & set(result)
    printed = cli(f"{line} --plot f1.png --no-baseline").out
    assert "precision  recall" in printed and "20 duplicates" in printed
    assert Path("f1.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def said(tmp_path):
    """True answers, but for the first two."""
    lines = ["25,26,1", "19,49,0", *(f"{n},{n + N},1\n{n},{n + 1},0" for n in range(18))]
    (tmp_path / "said.csv").write_text("\n".join(["i,j,same", *lines]))
    (tmp_path / "true.csv").write_text("\n".join(["i,j,same", *lines[2:]]))
    return "all.csv --truth label --ignore source --duplicates -c said.csv"


def test_judged_pairs_are_pruned_as_in_a_session(cli, said):
    result = cli(f"prune {said} --error-rate 0.1 -o kept.csv --dropped dropped.csv --json").json
    assert result["reasons"] == {"unlike": 1, "alike": 1}
    assert "must-link 25 = 26 joins two records" in read("dropped.csv")["reason"][0]
    assert cli(f"cluster {said} --error-rate 0.1 -o c.csv --merged m.csv --json").json["f1"] == 1
    options = {"truth": "label", "ignore": "source", "error_rate": 0.1}
    session = open_session("all.csv", duplicates=True, constraints="said.csv", **options)
    assert list(session.pruned.kept) == list(read_constraints("kept.csv"))
    assert session.labels().tolist() == pd.read_csv("c.csv")["cluster"].tolist()
    assert len(read("m.csv")) == N


def test_a_set_without_contradictions_is_met_unless_it_is_doubted(cli, said):
    assert cli(f"cluster {said} --json").json["violated"] == 0


def test_audit_measures_against_the_model(cli, said):
    sets = {one["file"]: one for one in cli(f"audit {said} true.csv --top 2 --json").json["sets"]}
    noisy, true = sets["said.csv"], sets["true.csv"]
    assert (noisy["informativeness"], true["informativeness"]) == pytest.approx((2 / 38, 0))
    assert true["coherence"] > noisy["coherence"] > noisy["random"]["coherence"] + 0.2
    assert sorted(suspect["rows"] for suspect in noisy["top_suspects"]) == [[19, 49], [25, 26]]


def test_the_benchmark_sets_a_folder_beside_the_peers(cli, needs):
    needs("matplotlib")
    Path("sets").mkdir()
    Path("all.csv").rename("sets/papers.csv")
    printed = cli("benchmark duplicates sets --budget 0 --budget 2 --jobs 1 --plot p.svg").out
    lines = {line.split()[1]: line.split()[2:] for line in printed.splitlines() if "papers" in line}
    assert lines["activecc"][:2] == ["1.000", "1.000"] and lines["Splink"][0] == "0.982"
    assert "dedupe" in Path("p.svg").read_text("utf-8")


def test_the_bundled_schools_are_records_as_typed():
    frame = open_session("schools", duplicates=True).dataset.table
    assert list(frame.rows())[2] == (" Burr", "1621 W. Wabansia ", "", "5344090", "2")
    with pytest.raises(ActiveCCError, match="duplicates=True"):
        load_dataset("schools")


def test_labelled_things_stay_apart_with_few_cannot_links(cli, monkeypatch):
    monkeypatch.setattr("activecc.session.imports._RANDOM_CANNOT_LINKS", 0)
    rows = pd.concat([read("a.csv")] * 2).assign(label=[*range(N), *range(N - 1), "other"])
    rows.to_csv("twice.csv", index=False)
    for command in ("label", "cluster"):
        result = cli(f"{command} twice.csv --duplicates --label-column label --json").json
        assert result["clusters"] == N + 1 and result["constraints"] < N * (N + 1) // 2


def test_the_first_guess_is_written_without_any_answer(cli):
    assert "a.clusters.csv" in cli("label a.csv --link b.csv --truth label").out
    assert read("a.clusters.csv")["cluster"].nunique() == N


def test_a_question_names_the_list_of_an_id_only_once(cli):
    shown = cli("label all.csv --source-column source --id-column label").out
    assert re.search(r"\ba \d+ +b \d+", shown)
