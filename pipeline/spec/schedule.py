"""The `schedule` key: a word, a period or a cron expression."""

import re
from datetime import UTC, datetime

from pipeline.model.spec import Schedule
from pipeline.spec import units
from pipeline.spec.hints import closest

_PERIODS = {"hourly": 3600, "daily": 86400, "weekly": 604800}
_FORMS = (
    'write hourly, daily, weekly, a period such as 15m, or a cron expression such as "0 6 * * *"'
)


def read_schedule(text: str) -> Schedule:
    text = " ".join(text.split())
    word = text.lower().removeprefix("@")
    if word in _PERIODS:
        return Schedule(word, _PERIODS[word])
    if re.match(r"[\d*]\S* [\d*]\S* [\d*L?]", text):
        return Schedule(text, None, _cron(text))
    if not re.fullmatch(r"[\d.].*[a-z]", word):
        near = closest(word, _PERIODS)
        raise ValueError(f"did you mean '{near}'?" if near else _FORMS)
    if (period := units.seconds(word)) < 1:
        raise ValueError("write a period of at least 1s")
    return Schedule(text, period)


def _cron(text: str) -> str:
    from cronsim import CronSim, CronSimError

    if len(text.split()) != 5:
        raise ValueError("a cron expression has five parts: minute, hour, day, month and weekday")
    try:
        next(CronSim(text, datetime(2000, 1, 1, tzinfo=UTC)))
    except CronSimError as error:
        raise ValueError(f"this is not a cron expression ({str(error).lower()})") from None
    except StopIteration:
        raise ValueError("this cron expression names a day that never comes") from None
    return text
