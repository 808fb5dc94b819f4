"""`cluster`, `audit` and `prune`."""

import json
from pathlib import Path

import pandas as pd
import pytest

from activecc import ConstraintSet, read_constraints, write_constraints

TRUE = ConstraintSet([(n, n + 3) for n in range(30)], [(n, n + 1) for n in range(0, 30, 2)])
FALSE = ConstraintSet(cl=[(0, 6)])
DATA = "shop.csv --truth kind"


@pytest.fixture(autouse=True)
def sets(cli, shop):
    write_constraints(TRUE, "good.txt")
    write_constraints(TRUE + FALSE, "bad.txt")


@pytest.mark.parametrize("clusterer", ["committee", "copkmeans", "mpckmeans"])
def test_cluster_needs_no_k(cli, clusterer):
    result = cli(f"cluster {DATA} -c good.txt --clusterer {clusterer} -o out.csv --json").json
    assert (result["clusters"], result["ari"], result["violated"]) == (3, 1, 0)
    assert pd.read_csv("out.csv")["confidence"].between(0.5, 1).all()


def test_a_hard_clusterer_refuses_a_contradiction_until_it_is_pruned(cli):
    line = f"cluster {DATA} -c bad.txt -k 3 --clusterer copkmeans -o out.csv"
    message = cli(line, status=2).err
    assert "0 = 3 = 6" in message and "--prune" in message and not Path("out.csv").exists()
    assert "meet 45 of 46" in cli(line + " --prune").out


def test_a_label_column_of_the_data_is_no_feature(cli, shop):
    frame = pd.read_csv(shop)
    frame.assign(seen=frame["kind"].head(6)).to_csv(shop, index=False)
    result = cli(f"cluster {DATA} --label-column seen --json")
    assert "2 features" in result.err and (result.json["constraints"], result.json["ari"]) == (6, 1)


def test_audit_names_conflicts_and_suspects_with_their_records(cli):
    out = cli(f"audit {DATA} -c bad.txt --id-column sku --top 1").out
    assert "cannot-link P0 ≠ P6 contradicts the must-link chain P0 = P3 = P6" in out
    assert "P6: price: " in out and "random sets of its size" in out


def test_audit_ranks_several_sets(cli):
    good, bad = cli(f"audit {DATA} -k 3 --constraints bad.txt good.txt --json").json["sets"]
    assert (good["file"], good["conflicts"], bad["conflicts"]) == ("good.txt", 0, 1)
    assert bad["top_suspects"][0]["rows"] == [0, 6] and bad["coherence"] < good["coherence"]


def test_prune_writes_both_parts(cli):
    result = cli(f"prune {DATA} -c bad.txt -o kept.json --dropped dropped.csv --json").json
    assert result == {"constraints": 46, "kept": 45, "dropped": 1, "reasons": {"conflict": 1}}
    assert (read_constraints("kept.json"), read_constraints("dropped.csv")) == (TRUE, FALSE)
    assert "0 = 3 = 6" in pd.read_csv("dropped.csv")["reason"][0]


def test_prune_options(cli):
    write_constraints(FALSE, "sure.txt")
    cli(f"prune {DATA} -c bad.txt -o kept.txt --protect sure.txt --keep 10")
    kept = read_constraints("kept.txt")
    assert len(kept) == 10 and FALSE[0] in kept and not kept.conflicts()


def test_a_threshold_of_zero_trusts_nothing(cli):
    assert cli(f"prune {DATA} -c good.txt -o kept.txt --threshold 0 --json").json["kept"] == 0
    assert len(read_constraints("kept.txt")) == 0


def test_rows_counted_from_one_are_noticed_and_kept_so(cli):
    Path("one.txt").write_text("1 4 1\n2 45 -1\n")
    assert "--one-based" in cli(f"prune {DATA} -c one.txt -o kept.txt", status=2).err
    cli(f"prune {DATA} -c one.txt -o kept.txt --one-based")
    assert Path("kept.txt").read_text() == "1 4 1\n2 45 -1\n"


def test_the_constraints_are_never_overwritten(cli):
    Path("link.txt").symlink_to("bad.txt")
    assert "is an input" in cli(f"prune {DATA} -c bad.txt -o link.txt", status=2).err


@pytest.fixture
def votes(sets):
    """Three people on each pair of TRUE. The third always says "same"."""
    lines = [
        (c.i, c.j, int(c.must_link or who == "[b]eager"), who, f"pair {n}", 3 * n + place)
        for n, c in enumerate(TRUE)
        for place, who in enumerate(["w1", "w2", "[b]eager"])
    ]
    frame = pd.DataFrame(lines, columns=["i", "j", "same", "worker", "topic", "reason"])
    frame.to_csv("votes.csv", index=False)
    return frame


def test_prune_keeps_the_other_columns_and_words_the_votes(cli, votes):
    cli(f"prune {DATA} -c votes.csv -o kept.csv --dropped dropped.csv")
    kept, dropped = pd.read_csv("kept.csv"), pd.read_csv("dropped.csv")
    is_false = (votes["worker"] == "[b]eager") & (votes.index >= 90)
    others = ["worker", "topic", "reason"]
    assert kept[others].equals(votes.loc[~is_false, others].reset_index(drop=True))
    assert dropped["reason_2"].tolist() == votes["reason"][is_false].tolist()
    assert dropped["reason"][0] == "must-link 0 = 1 is outvoted: 1 said same, 2 said different"
    assert "cannot hold the columns topic" in cli(f"prune {DATA} -c votes.csv -o kept.json").err


def test_prune_writes_one_verdict_for_each_pair(cli, votes):
    cli(f"prune {DATA} -c votes.csv --verdicts verdicts.csv")
    table = pd.read_csv("verdicts.csv")
    assert read_constraints("verdicts.csv") == TRUE
    assert list(table)[3:-1] == ["said_same", "said_different", "probability_same", "topic"]
    assert list(table)[-1] == "records_v2:sku+price+mass"
    assert table.iloc[-1, 3:-1].tolist() == [1, 2, pytest.approx(0, abs=0.01), "pair 44"]
    assert table.iloc[-1, -1].split(".")[1::2] == ["28", "29"]
    assert "--verdicts" in cli(f"prune {DATA} -c votes.csv", status=2).err


def test_audit_lists_the_annotators_worst_first(cli, votes):
    votes.rename(columns={"worker": "controller"}).to_csv("votes.csv", index=False)
    line = f"audit {DATA} -c votes.csv -k 3 --annotator-column controller"
    worst, *others = cli(line + " --json").json["sets"][0]["annotators"]
    assert (worst["annotator"], worst["answers"]) == ("[b]eager", 45) and worst["false_same"] > 0.7
    assert [one["false_same"] < 0.1 for one in others] == [True, True]
    assert "[b]eager" in cli(line).out.partition("Annotators")[2]


def test_a_training_file_of_dedupe_is_matched_to_the_data(cli, shop):
    records = pd.read_csv(shop, dtype=str).drop(columns="sku").to_dict("records")
    training = {"match": [[records[3], records[0]]], "distinct": [[records[1], records[2]]]}
    Path("training.json").write_text(json.dumps(training))
    cli(f"prune {DATA} -c training.json -o kept.csv")
    assert read_constraints("kept.csv") == ConstraintSet([(0, 3)], [(1, 2)])


@pytest.mark.parametrize("command", ["cluster", "cluster --prune", "audit", "prune -o kept.txt"])
def test_rows_in_another_order_get_one_warning(cli, shop, command):
    pd.read_csv(shop).sample(frac=1, random_state=0).to_csv(shop, index=False)
    assert cli(f"{command} {DATA} -c good.txt -k 3").err.count("no better than chance") == 1


def test_a_stated_error_rate_reaches_the_pruner(cli):
    write_constraints(TRUE + ConstraintSet(cl=[(33, 36)]), "odd.txt")
    line = f"prune {DATA} -c odd.txt -o kept.txt --json --error-rate"
    assert [cli(f"{line} {rate}").json["dropped"] for rate in (0, 0.3)] == [0, 1]
    (audit,) = cli(f"audit {DATA} -c odd.txt --json --error-rate 0.3").json["sets"]
    assert audit["would_drop"] == 1


def test_cluster_gives_the_file_back_in_its_own_format(cli, shop):
    pd.read_csv(shop).to_csv(shop, sep=";", decimal=",", index=False)
    cli(f"cluster {DATA} -c good.txt -o out.csv --same-format")
    assert Path("out.csv").read_text().startswith("sku;price;mass;kind;cluster;confidence")


def test_cluster_gives_a_k_means_the_metric(cli):
    lengths = [1, 2, 50, 60]
    rows = [f"{n},{n / 10},wide" for n in lengths] + [f"{n / 10},{n},tall" for n in lengths]
    Path("rays.csv").write_text("\n".join(["x,y,kind", *rows]))
    Path("pairs.csv").write_text("i,j,same\n0,1,yes\n")
    line = (
        "cluster rays.csv -c pairs.csv -k 2 --truth kind --scale none --clusterer pckmeans --json"
    )
    assert cli(line).json["ari"] < 0.5
    assert cli(f"{line} --metric cosine").json["ari"] == 1
