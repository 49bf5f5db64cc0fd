"""Claims that show as one readable line when true, and raise when false."""

import html

import numpy as np
from numpy.typing import ArrayLike

from coursework.output import emit
from coursework.settings import profile


class CheckError(AssertionError):
    """A claim in a notebook turned out to be false."""


def _show(status: str, colour: str, text: str) -> None:
    markup = (
        f'<div class="check" style="border-left:3px solid {colour};padding-left:.6em">'
        f"{html.escape(text)}</div>"
    )
    emit({"text/html": markup, "text/plain": text}, metadata={"check": status})


def check(claim: str, holds: bool | np.bool_, evidence: str = "", applies: bool = True) -> None:
    """Assert a claim that must hold in every profile, unless it was made about other data."""
    if not applies:
        return _show("skipped", "#999", f"Not checked on this data: {claim}")
    text = f"{claim} ({evidence})" if evidence else claim
    if not holds:
        raise CheckError(f"This should hold, and does not: {text}")
    _show("passed", "#2e8b57", f"✓ {text}")


def check_close(claim: str, got: ArrayLike, expected: ArrayLike, tolerance: float = 1e-8) -> None:
    """Assert equal shapes, and entries that differ by at most `tolerance`. NaN never passes."""
    expected = np.asarray(expected, dtype=float)
    try:
        got = np.asarray(got, dtype=float)
    except ValueError:  # Rows of unequal length, or not numbers.
        return check(claim, False, f"expected {expected}, got {got!r:.300}")
    if got.shape != expected.shape:
        check(claim, False, f"expected shape {expected.shape}, got {got.shape}")
    difference = np.abs(got - expected).max()
    if not difference <= tolerance:
        with np.printoptions(precision=6, threshold=12):
            check(claim, False, f"expected {expected}, got {got}; off by {difference:.1e}")
    check(claim, True, f"largest difference {difference:.0e}" if difference else "exactly")


def finding(claim: str, holds: bool | np.bool_, evidence: str = "", applies: bool = True) -> None:
    """Assert a claim about the real data. It is left open in a quick run, or on other data."""
    if profile() == "quick":
        _show("skipped", "#999", f"Not checked at this size: {claim}")
    else:
        check(claim, holds, evidence, applies)
