"""What the page may send, and what each message does."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr

from activecc._text import printable
from activecc.errors import InputError
from activecc.session.accuracy import USUAL_SIZE
from activecc.session.events import Choose
from activecc.ui.controller import replies
from activecc.ui.controller.annotator import AnnotatorController
from activecc.ui.controller.replies import Outdated

_CHANGED_SINCE = "That answer has been changed or withdrawn since."

GroupName = Annotated[StrictStr, Field(max_length=200)]


class Statement(BaseModel):
    same: StrictBool | None


class AnswerStep(BaseModel):
    """`version`, here and below, is that of the view in which the person acted."""

    action: Literal["answer"]
    version: int
    pair: tuple[int, int]
    same: StrictBool | None


class ChangeStep(BaseModel):
    """It holds in any view, as long as the statement that it `was` chosen on still stands."""

    action: Literal["revise", "retract", "confirm"]
    pair: tuple[int, int]
    same: StrictBool | None
    was: Statement


class ChoiceChangeStep(BaseModel):
    """It holds as long as the history's `entry` of that number stands."""

    action: Literal["revise-choice", "retract-choice"]
    entry: StrictInt
    cluster: StrictInt | None = None


class UndoStep(BaseModel):
    """With the number of a `step` it holds in any view, and takes back no other."""

    action: Literal["undo"]
    version: int
    step: StrictInt | None = None


class ChoiceStep(BaseModel):
    action: Literal["choose", "found", "skip"]
    version: int
    row: StrictInt
    example: StrictInt | None = None
    member: StrictInt | None = None
    name: GroupName = ""
    own: StrictBool = False


class DecideStep(BaseModel):
    """It holds in any view, as long as that proposal is this person's question."""

    action: Literal["decide"]
    kind: Literal["merge", "split"]
    clusters: tuple[StrictInt, StrictInt]
    accepts: StrictBool | None


class ModeStep(BaseModel):
    action: Literal["mode"]
    mode: Literal["pairs", "choices"]


class CheckStep(BaseModel):
    """Begin a spot check of a `size`, or end the one that is under way."""

    action: Literal["check", "end-check"]
    version: int
    size: StrictInt = USUAL_SIZE


class MoveStep(BaseModel):
    """Without a `target`, the rows become a group of their own, and others must `stay` behind."""

    action: Literal["move"]
    rows: list[StrictInt]
    target: StrictInt | GroupName | None
    stay: list[StrictInt] | None = None


class MergeStep(BaseModel):
    action: Literal["merge"]
    clusters: tuple[StrictInt, StrictInt]


class ThingStep(BaseModel):
    """It holds in any view, as long as each of the `things`, a row and a size, is as it was."""

    action: Literal["take-out", "join", "keep"]
    things: list[tuple[StrictInt, StrictInt]]


class NameStep(BaseModel):
    """`was` is the name that the page showed."""

    action: Literal["name"]
    cluster: StrictInt
    name: GroupName
    was: str


class RefineStep(BaseModel):
    action: Literal["refine"]
    cluster: StrictInt


Step = Annotated[
    AnswerStep
    | ChangeStep
    | ChoiceChangeStep
    | UndoStep
    | ChoiceStep
    | ModeStep
    | CheckStep
    | MoveStep
    | MergeStep
    | ThingStep
    | DecideStep
    | NameStep
    | RefineStep,
    Field(discriminator="action"),
]


def take(controller: AnnotatorController, step: Step) -> str:
    """Do the step and return what to say."""
    if isinstance(step, MergeStep):
        return controller.merge(*step.clusters)
    if isinstance(step, MoveStep):
        if step.target is None:
            return controller.separate(step.rows, step.stay)
        return controller.place(step.rows, step.target)
    if isinstance(step, NameStep):
        return _rename(controller, step)
    if isinstance(step, RefineStep):
        return controller.refine(step.cluster)
    if isinstance(step, ChangeStep):
        return _change(controller, step)
    if isinstance(step, ChoiceChangeStep):
        return _change_choice(controller, step)
    if isinstance(step, UndoStep) and step.step is not None:
        return controller.undo_step(step.step)
    if (
        not isinstance(step, ModeStep | DecideStep | ThingStep)
        and step.version != controller.version
    ):
        raise Outdated
    return replies.take(controller, step.model_dump())


def _change(controller: AnnotatorController, step: ChangeStep) -> str:
    pair = (min(step.pair), max(step.pair))
    said = controller.views.doubts().said(pair)
    # A change to another answer says all that it means, whichever answer it finds there.
    if not any(step.action == "revise" or answer.same is step.was.same for answer in said):
        raise Outdated(_CHANGED_SINCE)
    if step.action == "revise":
        return controller.revise(pair, step.same)
    if step.action == "retract":
        return controller.retract(pair, step.was.same)
    return controller.confirm(pair, bool(step.same))


def _change_choice(controller: AnnotatorController, step: ChoiceChangeStep) -> str:
    entry = next((one for one in controller.views.history() if one.number == step.entry), None)
    if entry is None or not entry.stands or not isinstance(choice := entry.event, Choose):
        raise Outdated(_CHANGED_SINCE)
    if choice.annotator != controller.annotator:
        raise InputError("Only the person who made a choice can change or withdraw it.")
    if step.action == "retract-choice":
        return controller.retract_choice(choice)
    return controller.revise_choice(choice, step.cluster)


def _rename(controller: AnnotatorController, naming: NameStep) -> str:
    now = printable(controller.session.names.get(naming.cluster, ""))
    if now not in (naming.was, naming.name.strip()):
        meanwhile = f"been named “{now}”" if now else "lost its name"
        raise InputError(
            f"Group {naming.cluster} has {meanwhile} since this page showed it. "
            "Enter saves your name all the same, and Escape drops it."
        )
    return controller.name_cluster(naming.cluster, naming.name)
