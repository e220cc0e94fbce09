"""What one task adds to each metric. Summaries and comparisons both count by this rule."""

from collections import defaultdict

from gta_grader.grading.effort import CATEGORY_METRICS, categories_of
from gta_grader.model import FULL_MARKS
from gta_grader.model.results import Share, TaskResult
from gta_grader.model.statistics.ledger import Ledger

Ledgers = defaultdict[str, Ledger]

_SUCCESS = {True: Share(1, 1, 1), False: Share(0, 0, 1), None: Share(0, 1, 1)}


def scale_of(metric: str) -> int:
    return round(FULL_MARKS) if metric == "root_score" else 100


def shares_of(result: TaskResult) -> dict[str, Share]:
    if result.is_left_out:
        return {}
    low, high = result.bounds
    leaves = [leaf.passed for leaf in result.rated_leaves()]
    passed = leaves.count(True)
    shares = {
        "root_score": Share(low / FULL_MARKS, high / FULL_MARKS, 1),
        "root_sr": _SUCCESS[result.success],
        "leaf_sr": Share(passed, passed + leaves.count(None), len(leaves)),
        **result.shares,
    }
    if result.effort and (calls := result.effort.calls):
        # Calls of unknown outcome are counted apart, so no later grading can move this rate.
        shares["tool_sr"] = Share(calls.ok, calls.ok, calls.ok + calls.error)
    for category in categories_of(result.tags, result.effort):
        shares[CATEGORY_METRICS[category]] = shares["root_sr"]
    return shares
