"""`activecc simulate`: the loop against an oracle that knows the true classes."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from activecc._arrays import Array
from activecc._limits import MAX_CLUSTERS, check_limit
from activecc._progress import progress
from activecc._text import count
from activecc.errors import InputError
from activecc.experiments.scores import kmeans_labels
from activecc.experiments.simulation import Simulation
from activecc.features.dataset import Dataset, is_bundled
from activecc.io.constraint_files.files import write_file
from activecc.io.constraint_files.labels import label_names
from activecc.io.constraint_files.rows import RowNaming
from activecc.measures import coherence, informativeness
from activecc.oracles.choices import ChoosingOracle
from activecc.session import Session
from activecc.session.data import SessionData
from activecc.ui.cli.arguments.experiments import SimulateArguments
from activecc.ui.cli.console import print_json
from activecc.ui.cli.frames import print_frame
from activecc.ui.cli.inputs import data_options, guard_outputs, load_data
from activecc.ui.cli.summary import relevance_line, say, scores, summarise_session, wrote
from activecc.ui.controller.results import check_result, write_clusters

_CHECKPOINTS = (0.1, 0.25, 0.5, 0.75)  # shares of the budget


def simulate(args: SimulateArguments) -> None:
    dataset = _load(args)
    truth, settings = _checked_truth(dataset), args.loop.for_session(seed=0)
    if args.label_column:
        column = dataset.table.find(args.label_column, "--label-column")
        naming = RowNaming(len(dataset))
        settings["labels"] = label_names(dataset.table, column, naming, args.unknown or [])
    oracle = ChoosingOracle(
        np.where(truth < 0, np.nan, truth),
        args.noise,
        dont_know=args.dont_know,
        mistakes=args.mistakes,
        X=dataset.X,
        random_state=settings["random_state"],
    )

    data = SessionData(dataset.X, dataset=dataset)
    session = Session(data, **settings)
    simulation = Simulation(session, oracle, choices=args.choices)
    curve = _learning_curve(simulation, truth, args.budget, "Asking")
    result = summarise_session(session, truth) | {
        "curve": curve,
        "asked": "choices" if args.choices else "pairs",
        "replies": dict(simulation.replies),
        "dont_knows": simulation.replies["dont_know"],
        "known_labels": sum(label is not None for label in settings.get("labels", ())),
    }
    if args.baseline:
        settings["strategy"] = "random"
        at_random = Simulation(Session(data, **settings), oracle)
        result["random"] = _learning_curve(at_random, truth, args.budget, "Asking at random")
    result |= _measure(dataset, truth, session, settings)

    if args.out is not None:
        write_clusters(args.out, dataset.source, session, args.same_format)
    if args.constraints_out is not None:
        write_file(session.constraints, args.constraints_out, dataset.naming())
    if args.as_json:
        print_json(result)
    else:
        _print(result, args.loop.n_clusters is None)
        say(wrote("the clusters", args.out), wrote("the answers", args.constraints_out))


def _load(args: SimulateArguments) -> Dataset:
    """The data, once it is plain that the results can be written."""
    if args.same_format and args.out is None:
        raise InputError("--same-format is about the file that --out names. Name one.")
    # The name of a file in the data's own format is checked once the data is read.
    own, table = (args.out, None) if args.same_format else (None, args.out)
    guard_outputs(args.data, [args.constraints_out, own], table=table)
    if args.columns.truth is None and not is_bundled(args.data) and Path(args.data).exists():
        raise InputError("simulate answers from the true classes. Name their column with --truth.")
    options = data_options(args.duplicates, args.columns, args.file, metric=args.loop.metric)
    if args.label_column:
        options = replace(options, ignore=(*options.ignore, args.label_column))
    dataset = load_data(args.data, options)
    if args.out is not None:
        check_result(args.out, dataset.source, args.same_format)
    return dataset


def _checked_truth(dataset: Dataset) -> Array:
    truth = dataset.truth
    if truth is None or (truth >= 0).sum() < 2:
        raise InputError("The --truth column is empty. Name the column with the true classes.")
    classes = len(np.unique(truth[truth >= 0]))
    check_limit(classes, MAX_CLUSTERS, "true classes", "Is --truth the right column?")
    return truth


def _learning_curve(
    simulation: Simulation, truth: Array, budget: int, description: str
) -> list[dict[str, Any]]:
    """The scores at each checkpoint, and wherever the questions end."""
    session, checkpoints = simulation.session, {round(share * budget) for share in _CHECKPOINTS}
    curve = {}
    with progress(description, budget) as reached:
        for asked in range(1, budget + 1):
            if not simulation.run_to(asked):
                break
            if asked in checkpoints:
                curve[asked] = scores(truth, session.labels())
            reached(asked)
    curve[session.n_questions] = scores(truth, session.labels())
    return [{"questions": asked} | point for asked, point in curve.items()]


def _measure(
    dataset: Dataset, truth: Array, session: Session, settings: dict[str, Any]
) -> dict[str, Any]:
    k = settings["n_clusters"] or len(np.unique(truth[truth >= 0]))
    plain = kmeans_labels(dataset.X, k, settings["random_state"])
    stated, kept = session.constraints, session.pruned.kept
    return {
        "unconstrained": {"clusters": k} | scores(truth, plain),
        "must_links": len(stated.ml),
        "cannot_links": len(stated.cl),
        "inferred": kept.closure_graph.n_pairs() - len(np.unique(kept.pairs, axis=0)),
        "error_rate": session.error_rate,
        "informativeness": informativeness(dataset.X, kept, plain),
        "coherence": coherence(dataset.X, kept, "graded", metric=settings["metric"]),
    }


def _print(result: dict[str, Any], is_k_from_truth: bool) -> None:
    plain = result["unconstrained"]
    is_choices, replies = result["asked"] == "choices", Counter(result["replies"])
    tally = f"{replies['same']:,} same, {replies['different']:,} different"
    if is_choices:
        tally = f"{replies['chosen']:,} in a group on offer, {replies['none']:,} in none"
    curves = {
        "choices" if is_choices else "chosen pairs": result["curve"],
        "random pairs": result.get("random"),
    }
    table: dict[int, dict[str, str]] = {}
    for name, curve in curves.items():
        for point in curve or ():
            table.setdefault(point["questions"], {})[name] = _ari_and_rand(point)
    frame = pd.DataFrame.from_dict(table, "index").sort_index().fillna("")
    frame = frame.assign(**{"no constraints": _ari_and_rand(plain)}).reset_index(names="answers")
    source = ", taken from the truth for this column only" if is_k_from_truth else ""
    note = f"No constraints: k-means with k = {plain['clusters']}{source}."
    print_frame("ARI (Rand index) as answers accumulate", frame, n_labels=0, note=note)
    say(
        f"Found     {count(result['clusters'], 'cluster')} in {count(result['rows'], 'row')}",
        f"Known     {count(known, 'label')}" if (known := result["known_labels"]) else "",
        f"Asked     {result['questions']:,}: {tally}, {result['dont_knows']:,} don't know",
        f"Inferred  {result['inferred']:,} more, by transitive closure",
        f"Pruned    {result['pruned']:,}, at an error rate of {result['error_rate']:.1%}",
        f"Kept set  informativeness {result['informativeness']:.2f} (for k-means), "
        f"coherence {result['coherence']:.2f} (graded)",
        relevance_line(result),
    )


def _ari_and_rand(point: dict[str, float]) -> str:
    return f"  {point['ari']:.3f} ({point['rand']:.3f})"
