"""Adds up what the tasks of a run took: tool calls, steps, time and cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gta_grader.model import Bounds, Task
from gta_grader.model.trace import Amount, CallCounts, CallRate, CategorySuccess, Effort, EffortSummary

# The 37 tools of GTA-Workflow, and GTA-Atomic's TextToBbox.
_TOOLS = {
    "perception": "OCR ImageDescription ImageQualityTest RegionAttributeDescription SpeechToText TextToBbox "
    "SoundCharacteristicExtraction VideoDescription VideoObjectDetection VideoOCR",
    "operation": "DrawBox AddText GoogleSearch CsvFileGenerator XlsxFileGenerator DocxFileGenerator PdfFileGenerator "
    "PptxFileGenerator HtmlFileGenerator ReadCSV ReadDOCX ReadPDF ReadPPTX ReadXLSX AudioClipTool NoiseReduction "
    "PitchShifting VideoClip AddTextVideoTool",
    "logic": "Calculator Solver Plot MathOCR CountGivenObject Prover",
    "creativity": "TextToImage ImageStylization TextToVideoTool",
}
_CATEGORY_OF = {tool: category for category, tools in _TOOLS.items() for tool in tools.split()}
# The name of Root SR over the tasks of each category.
CATEGORY_METRICS = {category: f"{category[0]}_sr" for category in _TOOLS}
# Sums are kept in whole units, so that the order in which tasks finish cannot change them.
_UNITS = 10**9


def categories_of(tags: Sequence[str], effort: Effort | None) -> set[str]:
    """The tool categories that a task's tags name, or else those of the tools that the agent called."""
    tools = effort.by_tool if effort else ()
    return _labelled(tags) or {_CATEGORY_OF[tool] for tool in tools if tool in _CATEGORY_OF}


def _labelled(tags: Sequence[str]) -> set[str]:
    return {name for name in map(str.lower, tags) if name in _TOOLS}


class _Calls:
    def __init__(self) -> None:
        self.counts = CallCounts()
        self.covers = 0

    def add(self, counts: CallCounts) -> None:
        self.counts += counts
        self.covers += 1

    def rate(self) -> CallRate:
        counts = self.counts
        known = counts.ok + counts.error
        bounds = (
            (100 * counts.ok / counts.total, 100 * (counts.ok + counts.unknown) / counts.total)
            if counts.total
            else None
        )
        return CallRate(
            rate=100 * counts.ok / known if known else None, bounds=bounds, calls=counts, covers=self.covers
        )


class _Sum:
    def __init__(self) -> None:
        self._units = self._covers = 0

    def add(self, figure: float | None) -> None:
        if figure is not None:
            self._units += round(figure * _UNITS)
            self._covers += 1

    def amount(self, attempts: int, trials: int) -> Amount:
        if not self._covers:
            return Amount(total=None, mean=None, covers=0)
        total = self._units / (trials * _UNITS) if self._covers == attempts else None
        return Amount(total=total, mean=self._units / (self._covers * _UNITS), covers=self._covers)


class EffortTally:
    """All the trials of one name. Add every task, with an effort or without."""

    def __init__(self) -> None:
        self._attempts = self._with_gaps = 0
        self._calls = _Calls()
        self._by_tool: defaultdict[str, _Calls] = defaultdict(_Calls)
        self._by_category: defaultdict[str, _Calls] = defaultdict(_Calls)
        self._successes: defaultdict[str, Counter[bool | None]] = defaultdict(Counter)
        self._placed_by_trace: Counter[str] = Counter()
        self._steps, self._seconds, self._tokens, self._cost = _Sum(), _Sum(), _Sum(), _Sum()
        self._unreadable: list[str] = []

    def add(self, task: Task, result_success: bool | None, effort: Effort | None) -> None:
        self._attempts += 1
        if effort:
            self._add_effort(effort)
        for category in categories_of(task.tags, effort):
            self._successes[category][result_success] += 1
            self._placed_by_trace[category] += not _labelled(task.tags)

    def _add_effort(self, effort: Effort) -> None:
        self._steps.add(effort.steps)
        self._seconds.add(effort.seconds)
        self._tokens.add(effort.tokens.input + effort.tokens.output if effort.tokens else None)
        self._cost.add(effort.cost)
        self._with_gaps += bool(effort.gaps or effort.warnings)
        if effort.unreadable:
            self._unreadable.append(effort.unreadable)
        if effort.calls:
            self._calls.add(effort.calls)
        by_category: defaultdict[str, CallCounts] = defaultdict(CallCounts)
        for tool, counts in effort.by_tool.items():
            self._by_tool[tool].add(counts)
            if tool in _CATEGORY_OF:
                by_category[_CATEGORY_OF[tool]] += counts
        for category, counts in by_category.items():
            self._by_category[category].add(counts)

    def summary(self, trials: int, root_score: float | None) -> EffortSummary:
        cost = self._cost.amount(self._attempts, trials)
        return EffortSummary(
            attempts=self._attempts,
            tool_sr=self._calls.rate(),
            by_tool={tool: calls.rate() for tool, calls in sorted(self._by_tool.items())},
            by_category={name: self._by_category[name].rate() for name in _TOOLS if name in self._by_category},
            success_by_category={
                CATEGORY_METRICS[name]: self._success(name) for name in _TOOLS if name in self._successes
            },
            steps=self._steps.amount(self._attempts, trials),
            seconds=self._seconds.amount(self._attempts, trials),
            tokens=self._tokens.amount(self._attempts, trials),
            cost=cost,
            score_per_cost=root_score / cost.total if root_score is not None and cost.total else None,
            warnings=self._warnings(),
        )

    def _success(self, category: str) -> CategorySuccess:
        tasks = self._successes[category]
        bounds = Bounds(100 * tasks[True] / tasks.total(), 100 * (tasks[True] + tasks[None]) / tasks.total())
        return CategorySuccess(
            rate=bounds.value,
            bounds=(bounds.low, bounds.high),
            covers=tasks.total(),
            placed_by_trace=self._placed_by_trace[category],
        )

    def _warnings(self) -> list[str]:
        counts, covers = self._calls.counts, self._calls.covers
        warnings = []
        if counts.dummy:
            warnings.append(
                f'{counts.dummy} of {counts.total} tool calls got "Dummy Result": their tools were missing from the '
                "tool server. Tool SR counts them as successes, as GTA does"
            )
        if counts.unknown:
            warnings.append(
                f"{counts.unknown} of {counts.total} tool calls have no known outcome; Tool SR leaves them out"
            )
        if 0 < covers < self._attempts:
            warnings.append(f"Tool SR covers the {covers} of {self._attempts} tasks that have a readable trace")
        if self._with_gaps:
            warnings.append(f"{self._with_gaps} of the traces are cut short or may not record every call")
        if self._unreadable:
            warnings.append(
                f"the effort of {len(self._unreadable)} of the tasks cannot be read, such as {min(self._unreadable)}"
            )
        return warnings
