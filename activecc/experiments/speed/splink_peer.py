"""Splink on the made-up people, set up for that table in the steps of its tutorial."""

from __future__ import annotations

import importlib
import logging
from typing import Any

import pandas as pd

from activecc._arrays import Array

PEER = "splink"

_BLOCKS = (
    ("first_name", "surname"),
    ("surname", "born"),
    ("first_name", "born"),
    ("postcode", "first_name"),
    ("postcode", "surname"),
    ("postcode", "born"),
    ("address", "city"),
    ("phone",),
    ("email",),
)
_SURE = (("first_name", "surname", "born"), ("email", "born"), ("phone", "first_name"))
_THRESHOLD = 0.9999  # the best power of ten, as the truth shows: lower ones join households


def splink_labels(people: pd.DataFrame) -> Array:
    splink = importlib.import_module(PEER)
    settings = splink.SettingsCreator(
        link_type="dedupe_only",
        comparisons=_comparisons(),
        blocking_rules_to_generate_predictions=[splink.block_on(*names) for names in _BLOCKS],
        retain_matching_columns=False,
    )
    database = splink.DuckDBAPI()
    database.duckdb_con.execute("SET enable_progress_bar = false")  # it would spoil the output
    table = database.register(people.assign(unique_id=range(len(people))))
    linker = splink.Linker(table, settings, log_level=logging.ERROR)
    training = linker.training
    sure = [splink.block_on(*names) for names in _SURE]
    training.estimate_probability_two_random_records_match(sure, recall=0.7)
    training.estimate_u_using_random_sampling(max_pairs=1e7, seed=0)
    for names in (("first_name", "surname"), ("born", "postcode")):
        training.estimate_parameters_using_expectation_maximisation(
            splink.block_on(*names), estimate_without_term_frequencies=True
        )
    pairs = linker.inference.predict(threshold_match_probability=_THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, _THRESHOLD)
    ordered = clusters.as_duckdbpyrelation().order("unique_id").select("cluster_id")
    return ordered.fetchnumpy()["cluster_id"]


def _comparisons() -> list[Any]:
    library = importlib.import_module(f"{PEER}.comparison_library")
    level = importlib.import_module(f"{PEER}.comparison_level_library")
    # As three comparisons, these columns would count one fact thrice and join whole households.
    home = [
        level.And(*map(level.NullLevel, ("address", "postcode", "city"))),
        level.JaroWinklerLevel("address", 0.92),
        level.ExactMatchLevel("postcode"),
        level.ExactMatchLevel("city", term_frequency_adjustments=True),
        level.ElseLevel(),
    ]
    return [
        library.NameComparison("first_name"),
        library.NameComparison("surname"),
        library.DateOfBirthComparison("born", input_is_string=True),
        library.CustomComparison(home, "home"),
        library.LevenshteinAtThresholds("phone", 1),
        library.EmailComparison("email"),
    ]
