"""`activecc label --llm`: a round of questions to a language model, before the person's turn."""

import warnings
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import typer

from activecc._arrays import Pair
from activecc._extras import require
from activecc._progress import progress
from activecc._text import count, listing, printable, shorten
from activecc.errors import ActiveCCWarning, InputError
from activecc.oracles import language_model
from activecc.oracles.language_model import EndpointError, LanguageModelOracle
from activecc.session import Session
from activecc.ui.cli.arguments.labelling import LlmFlags
from activecc.ui.cli.console import print_note, print_warning, stdout
from activecc.ui.cli.journals import Work
from activecc.ui.llm.asking import bought_pairs, buy_answers, next_pairs
from activecc.ui.llm.controls import MOST_CONTROLS, controls_within
from activecc.ui.llm.records import columns_to_send, record
from activecc.ui.llm.referrals import Referral, refer
from activecc.ui.llm.standing import Standing, standings

_MOST_UNREADABLE_IN_A_ROW = 20
_SAME_THING = (
    "Both records describe the same thing, such as one person, place, product or work. "
    "They may be worded or spelt differently, and either may have gaps."
)


def check_llm(flags: LlmFlags, finds_duplicates: bool) -> LlmFlags:
    """Return the flags. Among duplicates it goes without saying what "the same" means."""
    if flags.llm is None:
        for name, value in vars(flags).items():
            if value != getattr(LlmFlags, name):
                raise InputError(f"--{name.replace('_', '-')} needs --llm MODEL.")
        return flags
    if flags.llm_url is None:
        raise InputError(
            "--llm needs --llm-url ADDRESS: the OpenAI-compatible API to send the records to."
        )
    same = _SAME_THING if flags.llm_same is None and finds_duplicates else flags.llm_same
    if same is None:
        raise InputError(
            "--llm needs a sentence on what “the same” means, as in "
            '--llm-same "Both customers want the same thing."'
        )
    language_model.check_settings(
        flags.llm, flags.llm_url, same, flags.llm_key_variable, flags.llm_timeout
    )
    require("openai", "llm")
    return replace(flags, llm_same=same)


def consult_model(work: Work, flags: LlmFlags) -> list[Referral]:
    """Let the model answer up to its budget, and return the pairs that a person should see."""
    if not (flags.llm and flags.llm_url and flags.llm_same):
        return []
    columns = columns_to_send(work.dataset, flags.llm_column or [])
    with LanguageModelOracle(
        partial(record, columns),
        flags.llm,
        url=flags.llm_url,
        same=flags.llm_same,
        key_variable=flags.llm_key_variable,
        max_tokens=flags.llm_max_tokens,
        timeout=flags.llm_timeout,
        retries=flags.llm_retries,
    ) as oracle:
        bought = bought_pairs(work.session.events, oracle.annotator)
        if (left := flags.llm_budget - len(bought)) > 0:
            print_note(_notice(flags, oracle.url, left, [column.name for column in columns]))
        else:
            spent = f"{oracle.model} has had {count(len(bought), 'question')}"
            print_note(f"{spent}, so nothing is sent. Raise --llm-budget for more.")
        if flags.llm_preview:
            controls = controls_within(work.session, flags.llm_budget)
            for pair in next_pairs(work.session, oracle.annotator, 1, bought, controls):
                for message in oracle.messages(*pair):
                    stdout.print(
                        printable("{role}:\n{content}\n".format(**message)), soft_wrap=True
                    )
            raise typer.Exit
        if left > 0:
            _buy(work, oracle, bought, flags)
    referrals = refer(work.session, oracle.annotator, flags.llm_review)
    if referrals:
        judge_models(work.session)
        print_note(
            f"You get {len(referrals):,} of its pairs first: "
            "what it could not tell, what it seems wrong about, and a random sample."
        )
    return referrals


def _notice(flags: LlmFlags, url: str, n_pairs: int, columns: list[str]) -> str:
    where = "on this computer"
    if not language_model.is_local(url):
        where = "off this computer" + ("" if url.lower().startswith("https") else ", unencrypted")
    sentence = "" if flags.llm_same == _SAME_THING else "your sentence and "
    has_key = language_model.read_key(flags.llm_key_variable)
    return (
        f"{'Would send' if flags.llm_preview else 'Sending'} up to {count(n_pairs, 'pair')} of "
        f"records to {flags.llm} at {url} ({where}), with {sentence}"
        f"{f'the key in {flags.llm_key_variable}' if has_key else 'no key'}. "
        f"Columns sent: {listing(columns, 40)}."
    )


def _buy(work: Work, oracle: LanguageModelOracle, bought: set[Pair], flags: LlmFlags) -> None:
    def saved() -> str:
        return f"{work.journal.path} holds {count(len(bought), 'answer')} of the model's."

    in_a_row = 0
    try:
        with progress(f"Asking {oracle.model}", flags.llm_budget) as reached:
            for batch in buy_answers(
                work.session, oracle, bought, flags.llm_budget, flags.llm_at_once
            ):
                reached(len(bought))
                if len(bought) - len(batch) < MOST_CONTROLS <= len(bought):
                    _warn_of_coins(standings(work.session))  # while most of the budget is unspent
                in_a_row = in_a_row + len(batch) if set(batch) <= set(oracle.unreadable) else 0
                if in_a_row >= _MOST_UNREADABLE_IN_A_ROW:
                    print_warning(f"Stopped asking, after {in_a_row} useless replies in a row.")
                    break
    except EndpointError as error:
        raise EndpointError(f"{error} {saved()} The same command goes on from there.") from None
    except KeyboardInterrupt:
        print_note(f"Stopped. {saved()} The same command goes on from there.")
        raise
    if replies := list(oracle.unreadable.values()):
        print_warning(
            f"{len(replies):,} of the replies were not same, different or unsure, and count as "
            f"don't know. The last was {shorten(replies[-1], 80)!r}. "
            "If the model reasons before it answers, raise --llm-max-tokens."
        )


def judge_models(session: Session) -> dict[str, Any]:
    """Say how each language model has done, and return the same for --json."""
    found = standings(session)
    for standing in found:
        print_note(str(standing))
    _warn_of_coins(found)
    models = [asdict(one) | {"like_a_coin": one.is_like_a_coin} for one in found]
    return {"models": models} if models else {}


def _warn_of_coins(found: list[Standing]) -> None:
    for standing in found:
        if standing.is_like_a_coin:
            warnings.warn(
                f"{standing.annotator} is no better than a coin here, unless the features miss "
                "what you mean by “the same”. Its answers may do harm: try a larger model or a "
                "clearer --llm-same, with a new --journal.",
                ActiveCCWarning,
                stacklevel=2,
            )
