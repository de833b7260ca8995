"""In words and numbers: what a find's score is made of, and why another object did not win."""

import math

from dylinkgm.matchers import Account
from dylinkgm.pose.matcher import Match
from dylinkgm.pose.search import Candidate, Search

SIGNS = {
    "lead": "lead over the next object",
    "coverage": "coverage",
    "colours": "colours that disagree",
    "slant": "seen at a slant",
    "guessed": "the view's outline is a guess",
    "views": "the object has several views",
}
CUES = {
    "evidence": "links better than chance",
    "cells": "size of the view",
    "bound": "links that agree on the pose",
    "evenness": "found all over",
    "colour_pattern": "pattern of colours",
    "colour_agreement": "colours that agree",
}


def of_score(match: Match) -> Account:
    """The parts add up to the log odds."""
    verdict, naming = match.verdict, match.search.rules.naming
    parts = {"to begin with": naming.bias} | {
        SIGNS[name]: getattr(naming, name) * sign for name, sign in verdict.signs._asdict().items() if sign
    }
    title = f"Log odds {math.fsum(parts.values()):+.1f} give {verdict.confidence:.2f}"
    if twins := len(verdict.shares) - 1:
        share = verdict.shares[verdict.winner.name]
        title += f", times its share of {share:.2f} beside {twins} near twin{'s' * (twins > 1)}"
    return Account(title, parts)


def against(match: Match, name: str) -> Account:
    """The parts add up to the activity that the object has more than the winner."""
    winner, verdict = match.verdict.winner, match.verdict
    if name == winner.name:
        return Account(f"{name} did win", {})
    rival = next((each for each in match.finalists if each.name == name), None) or _best_alone(match.search, name)
    if not rival:
        return Account(f"{name} did not win: nothing in the image links to it", {})
    weights = vars(match.search.rules.weighing)
    parts = {
        words: weights[cue] * (getattr(rival.cues, cue) - getattr(winner.cues, cue)) for cue, words in CUES.items()
    }
    if name in verdict.shares:
        reason = f"it is a near twin, and where they differ its share is {verdict.shares[name]:.2f}"
    elif rival.activity > winner.activity:
        reason = "it fits too, but is less prominent"
    else:
        reason = f"its activity is {rival.activity:.1f} against {winner.activity:.1f}"
    return Account(f"{name} did not win: {reason}", parts)


def _best_alone(search: Search, name: str) -> Candidate | None:
    alone = search.only(name)
    return alone.candidates(alone.quick, 0)[0] if alone.quick else None
