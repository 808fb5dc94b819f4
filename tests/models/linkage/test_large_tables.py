"""The path of a large table, with sizes so low that a small one takes it."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from activecc import open_session
from activecc._progress import reporting_to
from activecc.experiments.people import make_people
from activecc.measures.pairwise import pair_scores
from activecc.models.linkage import LinkageModel, blocking, contents, graph, signals, terms

N_ROWS = 1_500


@pytest.fixture
def people(monkeypatch):
    monkeypatch.setattr(graph, "_SEARCHED_IN_FULL", 0)
    return make_people(N_ROWS)


@pytest.fixture
def cut_into_blocks(monkeypatch):
    def cut():
        monkeypatch.setattr(blocking, "_ROWS_AT_ONCE", 400)
        monkeypatch.setattr(contents, "_ROWS_AT_ONCE", 400)
        monkeypatch.setattr(signals, "_PAIRS_AT_ONCE", 700)
        monkeypatch.setattr(terms, "_VALUES_AT_ONCE", 900)
        monkeypatch.setattr("activecc._blockwise.thread_budget", lambda: 2)

    return cut


def result(frame, **options):
    session = open_session(frame, duplicates=True, **options)
    return session.labels().tolist(), session.confidence().tolist(), session.ask()


@contextmanager
def tasks_run_on(cluster):
    tasks = []
    yield tasks
    tasks.extend(entry for entry in cluster.scheduler.transition_log if entry[2] == "processing")


def test_the_result_is_the_same_at_once_on_threads_and_on_dask(
    people, cut_into_blocks, dask_cluster
):
    frame, truth = people
    at_once = result(frame)
    assert pair_scores(truth, np.array(at_once[0])).f1 > 0.8
    cut_into_blocks()
    assert result(frame) == at_once
    with tasks_run_on(dask_cluster) as tasks:
        assert result(frame, scheduler=dask_cluster.scheduler_address) == at_once
    assert len(tasks) >= 4 + 2  # of the search, and of the comparison


def test_a_command_takes_a_scheduler(people, cut_into_blocks, dask_cluster, cli, tmp_path):
    cut_into_blocks()
    people[0].assign(label=people[1]).to_csv(tmp_path / "people.csv", index=False)
    line = "simulate people.csv --truth label --duplicates --budget 2 --no-baseline --out "
    cli(line + "here.csv")
    with tasks_run_on(dask_cluster) as tasks:
        cli(line + f"there.csv --scheduler {dask_cluster.scheduler_address}")
    assert tasks and pd.read_csv(tmp_path / "here.csv").equals(pd.read_csv(tmp_path / "there.csv"))


def test_each_long_step_shows_its_progress_to_the_end(people, cut_into_blocks):
    cut_into_blocks()
    shares = {}

    @contextmanager
    def reporter(description, total):
        yield lambda done: shares.update({description: done / total})

    with reporting_to(reporter):
        open_session(people[0], duplicates=True)
    assert {"Indexing the records", "Finding similar records", "Comparing similar records"} < {
        *shares
    }
    assert set(shares.values()) == {1}


def test_a_pair_has_the_same_signals_by_itself_as_among_all(people):
    table = open_session(people[0], duplicates=True)._data.field_table
    found = graph.CandidatePairs(table, 0, None)
    alone = [found.comparison.signals(pair[None]) for pair in found.whole.pairs[:60]]
    np.testing.assert_allclose(np.vstack(alone), found.whole.signals[:60], atol=1e-5)


def test_questions_come_from_a_bounded_set_of_pairs_however_large_the_things(people, monkeypatch):
    monkeypatch.setattr(graph, "WORKING_PAIRS", 2_000)
    monkeypatch.setattr(graph, "_DOUBTED_PAIRS", 300)
    frame = pd.concat([people[0][:600]] * 8, ignore_index=True)
    found = graph.CandidatePairs(open_session(frame, duplicates=True)._data.field_table, 0, None)
    assert len(found.whole.pairs) > 10_000 and 500 < len(found.working.pairs) < 2_500


def test_asking_which_columns_count_does_not_cluster_all_rows(people, monkeypatch):
    frame, truth = people
    session = open_session(frame, duplicates=True)
    for _ in range(12):
        question = session.ask()
        session.tell(question, truth[question.i] == truth[question.j])
    monkeypatch.setattr(LinkageModel, "partition", None)
    assert session.dependence() is None
