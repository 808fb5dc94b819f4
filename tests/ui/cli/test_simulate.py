from pathlib import Path

import pandas as pd
import pytest

from activecc import read_constraints


def test_the_curve_stands_beside_its_baselines(cli, shop):
    line = "simulate shop.csv --truth kind --budget 8 --noise 0.3"
    result, out = cli(line + " --json").json, cli(line).out
    rows = [text.split() for text in out.splitlines()]
    assert rows[1] == ["answers", "chosen", "pairs", "random", "pairs", "no", "constraints"]
    assert [point["questions"] for point in result["curve"]] == [1, 2, 4, 6, 8]
    for row, *points in zip(rows[3:8], result["curve"], result["random"], strict=True):
        cells = " ".join(f"{point['ari']:.3f} ({point['rand']:.3f})" for point in points)
        assert " ".join(row) == f"{points[0]['questions']} {cells} 1.000 (1.000)"
    assert result["curve"] != result["random"]
    assert "k = 3, taken from the truth" in out
    assert f"8: {result['must_links']} same, {result['cannot_links']} different, 0 don't" in out


def test_the_curve_ends_where_the_questions_do(cli):
    Path("two.csv").write_text("x,label\n1,a\n9,b\n")
    result = cli("simulate two.csv --truth label --no-baseline --json").json
    assert result["curve"] == [{"questions": 1, "ari": 1, "rand": 1}]


def test_json_output_file_and_seed(cli, shop):
    line = "simulate shop.csv --truth kind --budget 20 --no-baseline --seed 3 --json -o out.csv"
    result = cli(line).json
    assert [result[key] for key in ("rows", "questions", "clusters", "ari")] == [45, 20, 3, 1]
    assert cli(line).json == result
    typed, written = (pd.read_csv(name, dtype=str) for name in (shop, "out.csv"))
    assert written.iloc[:, :4].equals(typed)
    assert list(written.columns[4:]) == ["cluster", "confidence"]


def test_choices_and_known_labels(cli, shop):
    table = pd.read_csv(shop, dtype=str)
    table.assign(known=table["kind"][:4].str.upper()).to_csv(shop, sep=";", index=False)
    line = "simulate shop.csv --truth kind --label-column known --choices --budget 8 --no-baseline"
    result = cli(f"{line} --same-format -o out.csv --json").json
    assert [result[key] for key in ("questions", "known_labels", "dont_knows")] == [8, 4, 0]
    written = pd.read_csv("out.csv", sep=";")
    assert written["cluster_name"].equals(written["kind"].str.upper())
    out = cli(line).out
    assert "Known     4 labels" in out and "Asked     8: 8 in a group on offer, 0 in none" in out


def test_a_wrong_choice_follows_the_noise(cli, shop):
    line = (
        "simulate shop.csv --truth kind --choices --budget 6 --no-baseline --constraints-out c.txt"
    )
    wrong = []
    for noise in (0, 1):
        cli(f"{line} --noise {noise}")
        wrong.append(sum(c.must_link != (c.i % 3 == c.j % 3) for c in read_constraints("c.txt")))
    assert wrong[0] == 0 and wrong[1] >= 6


def test_taken_column_names_are_not_reused(cli, shop):
    shop.write_text(shop.read_text().replace("kind", "Cluster"))
    cli("simulate shop.csv --truth cluster --budget 0 -o out.xlsx")
    assert list(pd.read_excel("out.xlsx").columns[3:]) == ["Cluster", "cluster_2", "confidence"]


def test_the_oracle_options(cli, shop):
    result = cli(
        "simulate shop.csv --truth kind --budget 25 --noise 0.4 --dont-know 0.3 --no-baseline "
        "--mistakes borderline --constraints-out said.txt --json"
    ).json
    said = read_constraints("said.txt")
    assert len(said) == 25 - result["dont_knows"] < 25
    assert any(c.must_link != (c.i % 3 == c.j % 3) for c in said)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate irs", "name a bundled set: iris"),
        ("simulate shop.csv", "--truth"),
        ("simulate iris -k 151", "above the number of rows"),
        ("simulate iris --strategy best", "random"),
        ("simulate iris --clusterer best", "pckmeans"),
        ("simulate shop.csv --truth kind -o ./shop.csv", "is an input"),
        ("simulate iris -o no/out.csv", "folder does not exist"),
        ("simulate iris -o out.xls", "End its name in"),
        ("simulate iris -o a.csv --constraints-out a.csv", "two outputs"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(cli, shop, line, message):
    before = shop.read_bytes()
    result = cli(line + " --json", status=2)
    assert message in result.err and result.err.count("Error:") == 1 and not result.out
    assert list(Path().iterdir()) == [Path("shop.csv")] and shop.read_bytes() == before
