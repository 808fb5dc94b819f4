"""The screens that ask something."""

from __future__ import annotations

from rich.console import ConsoleDimensions, Group, RenderableType
from rich.text import Text

from activecc._text import count, printable, shorten
from activecc.session.accuracy import UNMEASURED, USUAL_SIZE
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.doubts import Doubt
from activecc.ui.controller.duplicates.views import DuplicateViews
from activecc.ui.controller.prompts import WORDS, AnyPrompt, ChoicePrompt, ProposalPrompt
from activecc.ui.terminal.records import gallery, members, one_record, side_by_side
from activecc.ui.terminal.screens import Screen, group_title, head, key_line, notice_line, one_line

_LISTED_CLUSTERS = 12
_SHOWN_LINKS = 6
_MOST_FOLLOWERS = 500
# What a choice takes beside its record and its groups.
_OTHER_LINES = 8


def question_screen(
    controller: AnnotatorController,
    prompt: AnyPrompt | None,
    notice: str,
    size: ConsoleDimensions,
) -> Screen:
    session, advice = controller.session, controller.session.advice()
    status = Text(printable(advice.message), "green" if advice.stop else "dim")
    progress = f"{count(session.n_questions, 'answer')} saved"
    progress = f"{controller.annotator}: {progress}" if controller.annotator else progress
    number = f"Question {session.n_questions + 1:,}: "

    def heading(title: str) -> RenderableType:
        return Group(head(title, progress), *(Text(printable(remark)) for remark in remarks))

    inside = controller.inside and f"You are sorting {controller.inside} into sub-groups."
    remarks = [remark for remark in (inside, prompt and prompt.remark) if remark]
    if isinstance(prompt, ProposalPrompt):
        keys = {"y": prompt.yes.lower(), "n": prompt.no.lower(), "?": "not now"}
        foot = Group(notice_line(notice), _keys(controller, keys))
        return Screen(heading(prompt.title), _sides(controller, prompt), foot)
    if isinstance(prompt, ChoicePrompt):
        top = heading(f"{number}Which group does {controller.name(prompt.row)} belong to?")
        depends = _dependence_lines(controller)
        taken = len(remarks) + sum(1 + line.cell_len // size.width for line in depends)
        left = ConsoleDimensions(size.width, size.height - taken)
        record, options = _choice(controller, prompt, left)
        picks = f"1-{len(prompt.options)}" if prompt.options[1:] else "1"
        keys = {picks: "that group", "n": "none of these", "f": "find or name", "?": "don't know"}
        foot = Group(options, *depends, notice_line(notice) or status, _keys(controller, keys))
        in_full = Screen(top, _examples_in_full(controller, prompt, size), _keys(controller, keys))
        return Screen(top, record, foot, ("the examples in full", in_full))
    keys = {"y": "same", "n": "different", "?": "don't know"} if prompt else {}
    if prompt and prompt.n_left:
        others = {"u": "undo", "e": "end the check", "q": "quit"}
        foot = Group(notice_line(notice), key_line(keys), key_line(others))
    else:
        so_far = _groups_line(controller), *_dependence_lines(controller), status
        foot = Group(*so_far, notice_line(notice), _keys(controller, keys))
    if prompt is None:
        return Screen(heading("Nothing is left to ask"), Text(), foot)
    top = heading(number * (prompt.said is None) + controller.views.question)
    return Screen(top, side_by_side(controller, prompt.i, prompt.j), foot)


def _sides(controller: AnnotatorController, prompt: ProposalPrompt) -> RenderableType:
    parts: list[RenderableType] = []
    for side in prompt.sides:
        title = ("■ ", controller.views.colour(side.cluster)), (side.title, "bold")
        lines = controller.views.examples(side.cluster, side.members)
        parts += [Text(), one_line(*title, (f"  {count(side.size, 'row')}", "dim"))]
        parts.append(members(controller, side.members, lines))
    return Group(*parts)


def accuracy_screen(controller: AnnotatorController) -> Screen:
    told = controller.views.accuracy().replace("\n", "\n\n") or UNMEASURED
    keys = {"s": f"spot-check {USUAL_SIZE} pairs", "b": "back to the questions", "q": "quit"}
    return Screen(head("How right are the groups?"), Text(f"\n{told}\n"), key_line(keys))


def followers_screen(controller: AnnotatorController) -> Screen:
    rows = controller.followers
    lines = [
        one_line((f"{controller.name(row)}  ", "dim"), controller.digest(row))
        for row in rows[:_MOST_FOLLOWERS]
    ]
    side = f"the first {len(lines):,}" if len(lines) < len(rows) else ""
    top = head(f"{count(len(rows), 'similar row')} followed", side)
    return Screen(top, Group(*lines), key_line({"b": "back"}))


def _choice(
    controller: AnnotatorController, prompt: ChoicePrompt, size: ConsoleDimensions
) -> tuple[RenderableType, RenderableType]:
    """The record, and the groups with as many members as there is room for."""
    titles = _option_titles(controller, prompt)
    room = size.height - _OTHER_LINES
    lines = max(2, (room - 2) // 2)
    record = one_record(controller, prompt.row, lines)
    if controller.dataset.source.images:
        examples = [option.example for option in prompt.options]
        return record, gallery(controller, list(zip(titles, examples, strict=True)), lines)
    needed = 1 + sum(
        1 + len(name + text) // size.width for name, text in controller.cells(prompt.row)
    )
    each = max(1, (room - min(needed, room // 2)) // len(titles) - 1)
    shown = (
        members(controller, one.members[:each], controller.views.option_examples(prompt, one), 6)
        for one in prompt.options
    )
    return record, Group(*(part for both in zip(titles, shown, strict=True) for part in both))


def _option_titles(controller: AnnotatorController, prompt: ChoicePrompt) -> list[Text]:
    clusters = (option.cluster for option in prompt.options)
    titles = (group_title(controller, one, controller.views.caption(one)) for one in clusters)
    return [one_line((f"[{key}] ", "bold cyan"), title) for key, title in enumerate(titles, 1)]


def _examples_in_full(
    controller: AnnotatorController, prompt: ChoicePrompt, size: ConsoleDimensions
) -> RenderableType:
    parts: list[RenderableType] = []
    for title, option in zip(_option_titles(controller, prompt), prompt.options, strict=True):
        for row in option.members:
            parts.append(one_line(title, (f"  {controller.name(row)}", "dim")))
            parts.append(one_record(controller, row, size.height // 2))
    return Group(*parts)


def _keys(controller: AnnotatorController, answers: dict[str, str]) -> RenderableType:
    review = {"r": "set aside"}
    if controller.views.is_counted:
        aside = len(controller.session.pruned.dropped)
        review = {"r": f"{aside:,} set aside"} if aside else {}
    others = {"u": "undo", "d": "duplicates"}
    if not controller.session.finds_duplicates:
        switch = "ask choices" if controller.mode == "pairs" else "ask pairs"
        others = {"u": "undo", "c": switch, "g": "groups"}
    others |= {"a": "accuracy"} | review
    others |= {"s": "show followers"} if controller.followers else {}
    others |= ({"b": "back to all"} if controller.inside else {}) | {"q": "quit"}
    return Group(key_line(answers), key_line(others))


def doubt_screen(controller: AnnotatorController, doubt: Doubt, place: str, notice: str) -> Screen:
    lines = [Text(printable(doubt.why))]
    for link in doubt.links[:_SHOWN_LINKS]:
        ends = (
            shorten(f"{controller.name(row)} {controller.digest(row)}", 34)
            for row in (link.i, link.j)
        )
        lines.append(Text("  " + ("  =  " if link.must_link else "  ≠  ").join(ends), "cyan"))
    if len(doubt.links) > _SHOWN_LINKS:
        lines.append(Text(f"  and {len(doubt.links) - _SHOWN_LINKS:,} more", "dim"))
    answer = doubt.constraint
    top = Group(head(f"Set aside: “{WORDS[answer.must_link]}”", place), *lines)
    flipped = f"change to {WORDS[not answer.must_link]}"
    keys = key_line({"c": "confirm", "f": flipped, "w": "withdraw", "r": "next", "b": "back"})
    return Screen(
        top, side_by_side(controller, answer.i, answer.j), Group(notice_line(notice), keys)
    )


def _dependence_lines(controller: AnnotatorController) -> list[Text]:
    found = controller.views.dependence()
    return [Text(found.message, "dim")] if found else []


def _groups_line(controller: AnnotatorController) -> Text:
    if isinstance(views := controller.views, DuplicateViews):
        return Text(views.headline() if views.is_counted else "")
    overview = controller.overview()
    clusters = sorted(overview.clusters, key=lambda cluster: -cluster.size)
    line = one_line(f"{count(len(clusters), 'group')} so far:")
    for cluster in clusters[:_LISTED_CLUSTERS]:
        name = f"{shorten(printable(cluster.name), 16)} " if cluster.name else ""
        line.append(" ■ ", views.colour(cluster.id))
        line.append(f"{name}{'' if overview.is_exact else '~'}{cluster.size:,}")
    return line.append(" …" if len(clusters) > _LISTED_CLUSTERS else "")
