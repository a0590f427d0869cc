"""Problems that pay for a table together choose it together."""

from cayleyd.schedule.work import QUORUM, Work


def sharers(count):
    works, shared = [Work() for _ in range(count)], {}
    for work in works:
        work.sharers, work.forecasts = count, shared
    return works


def test_one_high_forecast_does_not_speak_for_a_batch():
    first, *others = sharers(1000)
    assert [first.typical("table", 1e6) for _ in range(20)] == [0] * 20
    assert [it.typical("table", 2.0) for it in others[: QUORUM - 1]][-2:] == [0, 2]
    assert first.typical("table", 1e6) == 2
    assert first.typical("larger table", 1e6) == 0


def test_a_few_problems_need_not_wait_for_each_other():
    assert sharers(3)[0].typical("table", 5.0) == 5
