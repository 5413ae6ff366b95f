"""The kinds of nonlinearity in plain words, each with its size."""

import math
from typing import Any

from qdep.shapes.portrait import Portrait

POWERLESS = "There are too few distinct resamples to tell whether there is more than a line."


def headline(kind: str, statistic: float, names: tuple[Any, ...]) -> str:
    """A few words that can stand in a list."""
    x, y = names
    if kind == "curve":
        return "a curve"
    if kind == "spread":
        return f"{'more' if statistic > 0 else 'less'} scatter in {y} when {x} moves far"
    return f"closer ties when {x} {'falls' if statistic > 0 else 'rises'}"


def size(kind: str, portrait: Portrait, names: tuple[Any, ...]) -> str:
    """A sentence with the numbers that a risk manager would ask for."""
    return {"curve": _slopes, "spread": _scatter, "downside": _tails}[kind](portrait, *names)


def _slopes(portrait: Portrait, x: Any, y: Any) -> str:
    sizes, sentences = portrait.sizes, []
    if portrait.bends_by_size:
        sentences.append(
            f"The slope of {y} is {sizes.slope_ordinary:.3g} for ordinary moves in {x}, and "
            f"{sizes.slope_large:.3g} for each further unit in the largest fifth of moves."
        )
    if not math.isnan(sizes.slope_falls):
        (down, up), subject = _sides(portrait), "It" if sentences else f"The slope of {y}"
        sentences.append(
            f"{subject} is {sizes.slope_falls:.3g} when {x} {down} and {sizes.slope_rises:.3g} "
            f"when it {up}."
        )
    sentences.append(f"One line gives a slope of {sizes.slope:.3g}. Volatile times count for less.")
    return " ".join(sentences)


def _sides(portrait: Portrait) -> tuple[str, str]:
    if portrait.centre == 0:
        return "falls", "rises"
    return f"is below {portrait.centre:.3g}", "is above"


def _scatter(portrait: Portrait, x: Any, y: Any) -> str:
    ratio = portrait.sizes.spread_ratio
    if math.isnan(ratio):
        return f"{y} strays from its usual response only when {x} moves far."
    return (
        f"In the largest tenth of {x}'s moves, {y} strays {ratio:.2f} times as far from its usual "
        "response as in the smaller half."
    )


def _tails(portrait: Portrait, x: Any, y: Any) -> str:
    sizes = portrait.sizes
    low, high = ("highest", "lowest") if portrait.calmed.is_opposed else ("lowest", "highest")
    return (
        f"When {x} is in its lowest tenth, {y} is in its {low} {sizes.together_worst:.0%} of the "
        f"time; when {x} is in its highest, {y} is in its {high} {sizes.together_best:.0%} of the "
        "time. Moves are ranked against the volatility of their own time."
    )
