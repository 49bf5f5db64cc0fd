"""Wording that the commands and pages share."""


def counted(number: float, noun: str) -> str:
    """Such as "1 point" and "2.5 points"."""
    return f"{number:,g} {noun}{'s' * (number != 1)}"
