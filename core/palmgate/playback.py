"""One attempt over several recorded visits, for the Python API, the command line and `eval`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from palmgate.attempt import MOST_TRIES, Attempt, Match
from palmgate.contracts import Liveness
from palmgate.decision import Decision, Outcome
from palmgate.pipeline import Pipeline, Probe
from palmgate.recording import Recording
from palmgate.values import Frame, Hint
from palmgate.visit import Tell, merged


@dataclass(frozen=True, eq=False)
class Answer:
    """A decision, and what it was made on."""

    decision: Decision
    frame: Frame | None
    picture: Probe | Hint


def tries_of(visits: Sequence[Recording | Probe]) -> int:
    """The most pictures that `play` may put forward. They share the false-accept rate."""
    return sum(map(_tries, visits)) + (len(visits) > 1)


def play(
    pipeline: Pipeline,
    visits: Sequence[Recording | Probe],
    match: Match,
    liveness: Liveness | None = None,
    tell: Tell | None = None,
) -> Answer:
    """Each visit is tried by itself and then, if none matched, the stack of their best pictures."""
    answers = []
    for visit in visits:
        if isinstance(visit, Recording):
            attempt = Attempt(pipeline, match, liveness, _tries(visit))
            answers.append(Answer(attempt.play(visit.frames, tell).decision, *attempt.best))
        elif liveness is None:
            answers.append(_judged(visit, None, match))
        else:
            answers.append(Answer(Decision(Outcome.NOT_LIVE), None, visit))
    named = {each.decision.person for each in answers if each.decision.accepted}
    seen = [(each.picture, each.frame) for each in answers if isinstance(each.picture, Probe)]
    if not named and not liveness and (stack := merged(pipeline, [each[0] for each in seen])):
        answers.append(_judged(stack, seen[0][1], match))
    if not answers:
        return Answer(Decision(Outcome.RETRY, hint=Hint.NO_HAND), None, Hint.NO_HAND)
    best = max(reversed(answers), key=_merit)
    if len(named) > 1:
        return replace(
            best, decision=replace(best.decision, outcome=Outcome.AMBIGUOUS, person=None)
        )
    return best


def _tries(visit: Recording | Probe) -> int:
    return 1 if isinstance(visit, Probe) else int(min(visit.count, MOST_TRIES))


def _judged(probe: Probe, frame: Frame | None, match: Match) -> Answer:
    return Answer(match(probe, None).in_doubt(probe.doubt), frame, probe)


def _merit(answer: Answer) -> tuple[bool, bool, float]:
    """A match comes first, and then any answer that is more than a retry."""
    decision = answer.decision
    return decision.accepted, decision.outcome is not Outcome.RETRY, decision.rank
