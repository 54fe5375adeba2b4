"""Times of day, and durations that are written like them, as hours: 08:30 is 8.5."""

import re

# Stands where a column's unit would.
CLOCK = "h:mm"

_TIME = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?(?:\s?([ap])\.?m\.?)?", re.IGNORECASE)


def hours(text: str) -> float | None:
    """To four decimals, which tell any two seconds apart and keep a threshold short."""
    if not (found := _TIME.fullmatch(text)):
        return None
    hour, half = int(found[1]), (found[4] or "").lower()
    if half and hour > 12:
        return None
    hour = hour % 12 + 12 * (half == "p") if half else hour
    return round(hour + int(found[2]) / 60 + float(found[3] or 0) / 3600, 4)
