import asyncio

from hypothesis import given
from hypothesis import strategies as st

from gta_grader.harnesses.sites.rota import Rota
from gta_grader.suites.webarena.sites import Site

# Two that one command resets, one with a command of its own, and one with none.
SITES = [
    Site(name=name, url=f"http://{name}", reset=reset)
    for name, reset in zip("abcd", ["x", "x", "y", None], strict=True)
]


async def play(tasks):
    """Checks each turn and reset as it happens. Gives the number of resets, and the most turns at once."""
    users, changed, resets, most = [], {"a", "b", "c"}, [], 0

    async def reset(sites):
        reached = {site.name for site in SITES if site.reset == sites[0].reset}
        await asyncio.sleep(0)
        assert not any(names & reached for names, _ in users)
        changed.difference_update(reached)
        resets.append(reached)

    async def turn(sites, alone, length):
        nonlocal most
        names = {site.name for site in sites}
        async with rota.hold(sites, alone=alone) as not_reset:
            assert names & changed == set(not_reset) <= {"d"}
            assert not any(names & others and (alone or is_alone) for others, is_alone in users)
            users.append((names, alone))
            most = max(most, len(users))
            for _ in range(length):
                await asyncio.sleep(0)
            users.remove((names, alone))
            changed.update(names if alone else ())

    rota = Rota(reset)
    await asyncio.wait_for(asyncio.gather(*(turn(*task) for task in tasks)), 10)
    return len(resets), most


some_sites = st.lists(st.sampled_from(SITES), min_size=1, unique_by=lambda site: site.name)


@given(st.lists(st.tuples(some_sites, st.booleans(), st.integers(0, 5)), max_size=12))
def test_no_task_meets_a_change_that_could_have_been_undone(tasks):
    asyncio.run(play(tasks))


def test_tasks_that_read_share_a_site_and_need_no_reset_between_them():
    assert asyncio.run(play([([SITES[0]], False, 9)] * 3)) == (1, 3)
    assert asyncio.run(play([([SITES[0]], True, 9)] * 3)) == (3, 1)
