from statistics import median

from benchmarks.alert_simulation import World, alarm_nights, delays, false_recoveries, simulate


def test_steady_rate_rarely_alarms_and_a_rise_is_soon_caught():
    products, steady_nights = 20, 15
    runs = simulate(World([0.064] * steady_nights + [0.15] * 2), products, seed=0)
    false_alarms = sum(night <= steady_nights for changes in runs for night in alarm_nights(changes))
    assert false_alarms / (products * steady_nights) < 0.01
    assert median(delays(runs, first_night=steady_nights + 1)) <= 2


def test_small_product_at_twice_the_threshold_rarely_recovers():
    world = World([0.2] * 15, citations=30, blocked_nights=0.2, down_sites=0.1)
    recoveries, open_nights = false_recoveries(simulate(world, 30, seed=0), len(world.rates))
    assert recoveries / open_nights < 0.01
