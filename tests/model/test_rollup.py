import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.model import Checkpoint, Task, roll_up


def leaf(name, weight=1, **keys):
    return Checkpoint(id=name, weight=weight, **keys)


def task(*checkpoints, **keys):
    return Task(id="t", goal="g", checkpoints=checkpoints, **keys)


def test_weights_are_shared_among_siblings():
    tree = task(leaf("a", checkpoints=[leaf("a1", 3), leaf("a2")]), leaf("b", 3))
    result = roll_up(tree, {"a1": 10, "a2": 2, "b": 4})
    assert result.checkpoints["a"].bounds == (8, 8)
    assert result.root.bounds == (5, 5)


@pytest.mark.parametrize(("fault", "score", "penalty_passes"), [(0, 8, True), (3, 7.25, False), (10, 5.5, False)])
def test_a_penalty_subtracts(fault, score, penalty_passes):
    result = roll_up(task(leaf("a", 4), leaf("p", -1)), {"a": 8, "p": fault})
    assert result.root.bounds.value == score
    assert result.checkpoints["p"].passed is penalty_passes


def test_a_group_never_falls_below_zero():
    assert roll_up(task(leaf("a"), leaf("p", -5)), {"a": 8, "p": 10}).root.bounds == (0, 0)


@pytest.mark.parametrize(("score", "passed"), [(7, False), (7.01, True)])
def test_a_pass_is_strictly_above_the_threshold_whatever_the_rounding(score, passed):
    weights = (0.1, 0.2, 0.3, 0.7, 1.1)
    tree = task(*(leaf(str(weight), weight) for weight in weights))
    assert roll_up(tree, {str(weight): score for weight in weights}).root.passed is passed


@pytest.mark.parametrize(("gate", "bounds"), [(10, (9, 9)), (7, (0, 0)), (None, (0, 9))])
def test_a_critical_checkpoint_gates_its_parent(gate, bounds):
    assert roll_up(task(leaf("gate", 0, critical=True), leaf("a")), {"gate": gate, "a": 9}).root.bounds == bounds


def test_a_critical_failure_reaches_only_its_own_parent():
    tree = task(leaf("g", checkpoints=[leaf("gate", critical=True), leaf("a")]), leaf("b"))
    assert roll_up(tree, {"gate": 0, "a": 10, "b": 10}).root.bounds.value == 5


@pytest.mark.parametrize(
    ("first", "bounds", "blocked_by"), [(10, (8, 8), None), (2, (0, 0), "a"), (None, (0, 8), None)]
)
def test_needs(first, bounds, blocked_by):
    outcome = roll_up(task(leaf("b", needs=["a"]), leaf("a")), {"a": first, "b": 8}).checkpoints["b"]
    assert (outcome.bounds, outcome.blocked_by) == (bounds, blocked_by)


def test_a_blocked_group_blocks_its_leaves_and_what_needs_them():
    tree = task(leaf("a"), leaf("g", needs=["a"], checkpoints=[leaf("b")]), leaf("c", needs=["b"]))
    outcomes = roll_up(tree, {"a": 0, "b": 10, "c": 10}).checkpoints
    assert [outcomes[name].blocked_by for name in "gbc"] == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("combine", "scores", "bounds"),
    [
        ("any", {"a": 9, "b": 3}, (9, 9)),
        ("all", {"a": 9, "b": 3}, (3, 3)),
        ("any", {"a": 10}, (10, 10)),
        ("all", {"a": 0}, (0, 0)),
        ("any", {"a": 4}, (4, 10)),
    ],
)
def test_combine(combine, scores, bounds):
    tree = task(leaf("a", 5), leaf("b"), leaf("gate", 0), combine=combine)
    assert roll_up(tree, {"gate": 10, **scores}).root.bounds == bounds


def test_an_ungraded_leaf_is_neither_zero_nor_left_out():
    root = roll_up(task(leaf("a"), leaf("b")), {"a": 8}).root
    assert (root.bounds, root.bounds.value, root.passed) == ((4, 9), None, None)


def test_a_chain_of_five_thousand_needs():
    tree = task(leaf("0"), *(leaf(str(n), needs=[str(n - 1)]) for n in range(1, 5000)))
    scores = {str(n): 10 * (n != 1000) for n in range(5000)}
    assert roll_up(tree, scores).root.bounds.value == 2


@st.composite
def graded_trees(draw):
    """A tree, each leaf's score, and the part of those that is known early. Needs point to finished checkpoints."""
    finished, scores = [], {}

    def checkpoint(name, depth, may_need):
        weight = draw(st.integers(-3, 4))
        needs = draw(st.lists(st.sampled_from(finished), max_size=1)) if finished and may_need and weight >= 0 else []
        children = [
            checkpoint(f"{name}.{n}", depth + 1, may_need and weight >= 0)
            for n in range(draw(st.integers(0, 3 - depth)))
        ]
        if not children:
            scores[name] = draw(st.integers(0, 10))
        finished.append(name)
        combine = draw(st.sampled_from(["mean", "any", "all"]))
        return leaf(name, weight, needs=needs, critical=draw(st.booleans()), combine=combine, checkpoints=children)

    tree = task(*(checkpoint(str(n), 1, True) for n in range(draw(st.integers(1, 4)))))
    return tree, scores, {name: score for name, score in scores.items() if draw(st.booleans())}


@given(graded_trees())
def test_grading_the_rest_never_leaves_the_bounds(case):
    tree, scores, known = case
    early, final = roll_up(tree, known), roll_up(tree, scores)
    for before, after in [
        (early.root, final.root),
        *((early.checkpoints[n], final.checkpoints[n]) for n in final.checkpoints),
    ]:
        assert 0 <= before.bounds.low <= after.bounds.low == after.bounds.high <= before.bounds.high <= 10
        assert before.passed in (None, after.passed)
