"""One slot gets one crawl, in every time zone, across daylight saving and a wrong clock."""

import random
import time
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import pytest

from pipeline.spec.schedule import read_schedule
from pipeline.stages.run.schedule import after_crawl, next_slot

DAY = 86400
TICK = 300
# Whether a slot starts at this wall time, and whether it does so again if the time comes twice.
SCHEDULES = {
    "15m": (lambda wall: wall.minute % 15 == 0, True),
    "hourly": (lambda wall: wall.minute == 0, True),
    "2h": (lambda wall: wall.minute == 0 and wall.hour % 2 == 0, False),
    "6h": (lambda wall: wall.minute == 0 and wall.hour % 6 == 0, False),
    "daily": (lambda wall: wall.minute == wall.hour == 0, False),
    "weekly": (lambda wall: wall.minute == wall.hour == wall.weekday() == 0, False),
    "*/20 * * * *": (lambda wall: wall.minute % 20 == 0, True),
    "10 * * * *": (lambda wall: wall.minute == 10, True),
    "30 0-3,23 * * *": (lambda wall: wall.minute == 30 and wall.hour in (0, 1, 2, 3, 23), False),
    "45 2 * * *": (lambda wall: (wall.hour, wall.minute) == (2, 45), False),
}
# Midnight skipped, midnight twice, half an hour, two hours, a whole day, and the usual.
ODD = [
    ("America/Santiago", 2026),
    ("America/Havana", 2026),
    ("Australia/Lord_Howe", 2026),
    ("Antarctica/Troll", 2026),
    ("Pacific/Apia", 2011),
    ("Europe/Berlin", 2026),
]
DRAWN = [
    (zone, 2010 + n)
    for n, zone in enumerate(random.Random(1).sample(sorted(available_timezones()), 10))
]


@pytest.fixture
def local(monkeypatch):
    def use(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield use
    monkeypatch.undo()
    time.tzset()


@cache
def wall_at(moment, zone):
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).replace(tzinfo=None)


def changes(zone, year):
    """The days before the clocks change, or the year's first if they never do."""
    first = int(datetime.fromisoformat(f"{year}-01-01T00:00Z").timestamp())
    days = range(first, first + 366 * DAY, DAY)
    found = [d for d in days if wall_at(d + DAY, zone) - wall_at(d, zone) != timedelta(1)]
    return found or [first]


def slot_starts(text, zone, ticks):
    """By watching the wall clock, as cron does."""
    starts, again = SCHEDULES[text]
    latest, step = wall_at(ticks[0], zone), timedelta(seconds=TICK)
    for tick in ticks[1:]:
        wall = wall_at(tick, zone)
        passed = [latest + n * step for n in range(1, (wall - latest) // step + 1)]
        if any(map(starts, passed)) or (again and starts(wall)):
            yield tick
        latest = max(latest, wall)


def is_due(schedule, last, now):
    return (after_crawl(schedule, last, now) or now) <= now


@pytest.mark.parametrize(("zone", "year"), ODD + DRAWN)
def test_each_slot_gets_one_crawl_at_its_first_tick(local, zone, year):
    local(zone)
    chance = random.Random(zone)
    for day in changes(zone, year):
        ticks = range(day - DAY // 2, day + 2 * DAY, TICK)
        for text in SCHEDULES:
            schedule, last, crawled = read_schedule(text), ticks[0], []
            for tick in ticks[1:]:
                if is_due(schedule, last, now := tick + chance.uniform(0, 59)):
                    last = now
                    crawled.append(tick)
                elif chance.random() < 0.05:  # refresh=1 moves no slot
                    last = now
            assert crawled == list(slot_starts(text, zone, ticks)), text


@pytest.mark.parametrize("seed", range(10))
def test_a_clock_that_ran_fast_costs_no_later_slot_its_crawl(local, seed):
    chance = random.Random(seed)
    zone, year = chance.choice(ODD + DRAWN)
    local(zone)
    day = chance.choice(changes(zone, year))
    ticks = range(day + chance.randrange(0, DAY, TICK), day + 3 * DAY, TICK)
    for text in SCHEDULES:
        schedule, crawled = read_schedule(text), []
        last = ticks[0] + chance.choice([900, 3600, DAY // 2, DAY, 400 * DAY])
        for tick in ticks:
            if is_due(schedule, last, tick):
                last = tick
                crawled.append(tick)
        later = [tick for tick in crawled if tick != ticks[0]]
        starts = slot_starts(text, zone, range(day, ticks.stop, TICK))
        assert later == [start for start in starts if start > ticks[0]], text


def test_a_clock_that_steps_back_a_little_causes_no_second_crawl(local):
    local("UTC")
    schedule = read_schedule("daily")
    midnight = next_slot(schedule, 1e9)
    assert not is_due(schedule, midnight + 1, midnight - 5)
