from statistics import median

from benchmarks.alert_simulation import World, alarm_nights, delays, simulate


def test_steady_rate_rarely_alarms_and_a_rise_is_soon_caught():
    products, steady_nights = 20, 15
    runs = simulate(World([0.064] * steady_nights + [0.15] * 2), products, seed=0)
    false_alarms = sum(night <= steady_nights for changes in runs for night in alarm_nights(changes))
    assert false_alarms / (products * steady_nights) < 0.01
    assert median(delays(runs, first_night=steady_nights + 1)) <= 2
