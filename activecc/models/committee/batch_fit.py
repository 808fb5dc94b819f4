"""A whole set, which the loop did not choose: some steps from each of several starts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import normalize

from activecc._arrays import Array
from activecc.annotators.votes import Votes
from activecc.annotators.weighing import team_rates
from activecc.constraints.closure import Closure
from activecc.models.committee.block_model import BlockModel
from activecc.models.committee.calibration import Calibration
from activecc.models.committee.clusters import Clusters, cluster_count, join_groups
from activecc.models.committee.context import FitContext
from activecc.models.committee.fit import Fit
from activecc.models.committee.inference import Inference
from activecc.models.committee.linear_algebra import softmax
from activecc.models.committee.pooling import UNPOOLED, fit_pool
from activecc.models.committee.split_merge import SplitMergeStep
from activecc.models.committee.start import K_MEANS_TRIES, k_means
from activecc.models.committee.state import ModelState
from activecc.models.committee.step import learn_membership

# Other starts
_ANSWERS_PER_START = 10  # few answers would fit some start by luck
_EFFORT = 200_000  # for all of them together, in about the cells that one step updates
_KERNEL_CELLS_PER_CELL = 50_000  # the processes' products are that much quicker
_KERNEL_COLUMNS = 100
_PARTS_PER_CLUSTER = 1, 3  # coarse and fine starts, with k given
_PARTS_PER_GROUP = 2, 4  # and without

# Judging a start
_GOOD_FIT = 0.1  # nats for each pair, at which no other start is tried
_TEMPERATURE = 0.04  # nats for each pair that cost a start a factor e of its weight
_CLEAR_LEAD = np.e  # times the weight of the consensus
_MOST_ODDS = 4  # no answer counts as surer

# Its steps
_JUDGING_ROUNDS = 3
_MORE_SWEEPS = 4  # times those of the loop, where each step starts near the last
_MESSAGES = 2_000_000  # past these no group is added: thousands of tiny classes would each get one
_LAST_ROUNDS = 0.25  # with k groups reached, this share of the rounds leaves them as they are


def first_distrust(fit: Fit, votes: Votes) -> Array:
    """A team's error rates, before a guess of theirs has changed any group or weighted a column."""
    state = fit.state
    for _ in range(_JUDGING_ROUNDS):
        found = Fit(fit.context, state, votes)
        state = SplitMergeStep(found, found.inference).next_state(state.ids, relearn=False)
        state = replace(state, distrust=team_rates(votes, found.left_out_odds))
    return state.distrust


def batch_fit(fit: Fit, votes: Votes, distrust: Array | None = None) -> ModelState:
    """The best of several starts, the last of them from what the better ones agree on.

    Each begins with this `distrust` of the annotators, if there is one.
    """
    context, is_first = fit.context, fit.is_untouched
    known: dict[str, Any] = {}
    if distrust is not None:
        known = {"annotators": votes.names, "distrust": distrust}

    def run_from(start: ModelState, pooling: int = context.constants.pooled_rounds) -> Fit:
        found = Fit(context, replace(start, **known), fit.votes)
        for left in reversed(range(context.constants.rounds)):
            state = _step(found, votes, left, left < pooling)
            found = Fit(context, state if found.votes is votes else replace(state, **known), votes)
        return found

    if is_first and (classes := _known_classes(votes.closure)):
        return run_from(context.state_around(classes), pooling=0).state  # none is in doubt
    tried = [run_from(fit.state)]
    for groups in _other_starts(context, len(votes)) if is_first else ():
        if _left_out_likelihood(tried[-1]) > -_GOOD_FIT * len(votes.pairs):
            return tried[-1].state
        tried.append(run_from(context.first_state(groups)))
    if len(tried) == 1:
        return tried[0].state
    tried.append(run_from(context.first_state(_consensus(tried))))
    weights = _weights(tried)
    # The best of many starts is partly the luckiest, so it must be clearly ahead.
    best = tried[weights.argmax() if weights.max() > _CLEAR_LEAD * weights[-1] else -1]
    return replace(best.state, consensus=weights @ [found.left_out_odds for found in tried])


def _known_classes(closure: Closure) -> list[list[int]]:
    """Must-link groups that are all apart, as labels give them, if they hold most of the rows."""
    groups = (closure.members[group] for group in closure.mutually_apart(closure.members))
    classes = [sorted(rows, key=closure.links.degree, reverse=True) for rows in groups]
    is_most = 2 * sum(map(len, classes)) > len(closure.group_of)
    return classes if is_most and len(classes) > 1 and not closure.conflicting else []


def _other_starts(context: FitContext, n_answers: int) -> Iterator[Array]:
    """Groups by k-means, coarse and fine, for classes that the first start cuts across."""
    rng, geometry = np.random.default_rng(context.seed), context.geometry
    k, size = context.n_clusters or int(context.first_groups.max()) + 1, len(geometry.rows)
    work = (size + n_answers) * k + size * min(size, 2 * n_answers) ** 2 // _KERNEL_CELLS_PER_CELL
    along_graph = normalize(geometry.kernel[:, :: 1 + size // _KERNEL_COLUMNS])
    plain = [along_graph, along_graph, geometry.columns, geometry.columns]
    parts = _PARTS_PER_CLUSTER if context.n_clusters else _PARTS_PER_GROUP
    for n in range(min(context.constants.starts, n_answers // _ANSWERS_PER_START, _EFFORT // work)):
        weighted = geometry.columns * rng.exponential(size=geometry.columns.shape[1])
        yield k_means(plain[n] if n < len(plain) else weighted, k * parts[n % 2], rng)


def _consensus(fits: list[Fit]) -> Array:
    weights, clusters = _weights(fits), list(map(Clusters, fits))
    agreed = np.hstack([w * c.chances for w, c in zip(np.sqrt(weights), clusters, strict=True)])
    rng = np.random.default_rng(fits[0].context.seed)
    return k_means(agreed, clusters[weights.argmax()].count, rng, K_MEANS_TRIES)


def _weights(fits: list[Fit]) -> Array:
    merits = np.array([_left_out_likelihood(fit) for fit in fits])
    if fits[0].context.constants.block_model:
        merits += [_block_model(fit, fit.inference).merit for fit in fits]
    return softmax(merits / (_TEMPERATURE * len(fits[0].votes.pairs)))


def _left_out_likelihood(fit: Fit) -> float:
    """The log of how well each answer is predicted from the others, less one for each group."""
    posterior = fit.inference.posterior
    said, p_same = expit(posterior.log_odds.clip(-_MOST_ODDS, _MOST_ODDS)), posterior.p_same
    likelihood = said * p_same + (1 - said) * (1 - p_same)
    return float(np.log(likelihood).sum()) - len(fit.inference.anchors)


def _block_model(fit: Fit, inference: Inference) -> BlockModel:
    """By the voted groups, since the answers draw their own ends together or apart."""
    halves = 2 * fit.vote.voted + (fit.splits.margin > 0)
    return BlockModel(halves[inference.sites[inference.ends]], len(inference.anchors))


def _pool(fit: Fit, now: Inference) -> Array:
    if not len(fit.state.pool):
        return UNPOOLED
    free = now.fixed < 0
    return fit_pool(fit.vote.opinions[:, now.sites[free]], now.posterior.log_messages[free, :-1])


def _learn_merge(fit: Fit, change: SplitMergeStep) -> Calibration:
    """From the groups that are left, or their shapes alone would join what the set holds apart."""
    merges = fit.merges
    chances = expit(merges.prior[merges.allowed]), expit(change.merge_odds[merges.allowed])
    return fit.state.merge.learn(merges.signals[merges.allowed], *chances)


def _step(fit: Fit, votes: Votes, left: int, pools: bool) -> ModelState:
    """With `left` more steps to come. If it `pools`, the answers weigh the experts.

    No question follows here that would resolve a provisional group. So few are founded, and
    those beyond a given number are joined to the others within the first half of the steps.
    """
    constants, k = fit.context.constants, fit.n_clusters
    now = Inference(fit.context, fit.state, fit.vote, votes, _MORE_SWEEPS * constants.sweeps)
    change = SplitMergeStep(fit, now, _block_model(fit, now) if constants.block_model else None)
    if k is not None and not votes.closure.conflicting:
        k = cluster_count(fit)
    count = len(now.anchors)
    if k is not None and count > k and fit.votes is votes:
        time = max(0, left + 1 - constants.rounds // 2)
        change.target = join_groups(fit, k + (count - k) * time // (time + 2))
    else:
        has_room, wants_more = len(votes.pairs) * count < _MESSAGES, k is None or count < k
        if has_room and (wants_more or left > _LAST_ROUNDS * constants.rounds):
            change.merge_and_split(merging=k is None or count >= k)
        change.found_groups(constants.founding / 2 if has_room and wants_more else 0)
    afresh = Calibration.at(tuple(fit.state.membership.weights), constants.prior_precision)
    return replace(
        change.next_state(Clusters(fit).site_ids, relearn=left % 2 == 0),
        merge=fit.state.merge if left else _learn_merge(fit, change),
        pool=_pool(fit, now) if pools else fit.state.pool,
        membership=learn_membership(afresh, now, fit.vote.prior, now.weighed),
    )
