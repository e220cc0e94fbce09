"""A trace as plain text, for judges and for people."""

from collections import Counter

from gta_grader.model.trace import Call, Trace

# Characters for each argument list, result and remark, tried in turn until the calls fit.
_FIELD_SIZES = (2_000, 800, 300, 120, 50)
_SHORTEST_CALL = 12
_OMISSION_SIZE = 70


def render(trace: Trace, max_characters: int) -> str:
    """Never longer than `max_characters`. Details shrink first, and then calls from the middle are left out.

    Each field stays on one line, so that no result can pass for a call.
    """
    opening = [_heading(trace), *(f"Incomplete: {gap}." for gap in trace.gaps)]
    endings = {"The run failed": trace.failure, "Final message": trace.final}
    closing = [f"{label}: {_line(text, max_characters // 8)}" for label, text in endings.items() if text]
    room = max_characters - sum(len(line) + 1 for line in opening + closing)
    return "\n".join([*opening, *_calls(trace.calls, room), *closing])[:max_characters]


def _heading(trace: Trace) -> str:
    outcomes = Counter(call.outcome for call in trace.calls)
    counts = ", ".join(f"{outcomes[name]} {name}" for name in sorted(outcomes))
    figures = {
        "Calls": f"{len(trace.calls)} ({counts})" if counts else "0",
        "Steps": trace.steps,
        "Seconds": trace.seconds,
        "Tokens": trace.usage and f"{trace.usage.input:,} in, {trace.usage.output:,} out",
        "Cost": None if trace.cost is None else f"${trace.cost:.4f}",
    }
    return " ".join(f"{name}: {figure}." for name, figure in figures.items() if figure is not None)


def _calls(calls: list[Call], room: int) -> list[str]:
    for size in _FIELD_SIZES if len(calls) * _SHORTEST_CALL <= room else ():
        entries = _fitting(calls, range(len(calls)), size, room)
        if len(entries) == len(calls):
            return entries
    half = (room - _OMISSION_SIZE) // 2
    start = _fitting(calls, range(len(calls)), _FIELD_SIZES[-1], half)
    end = _fitting(calls, range(len(calls) - 1, len(start) - 1, -1), _FIELD_SIZES[-1], half)
    left_out = calls[len(start) : len(calls) - len(end)]
    failed = sum(call.outcome == "error" for call in left_out)
    return [*start, f"[{len(left_out):,} calls left out, of which {failed:,} failed]", *reversed(end)] if calls else []


def _fitting(calls: list[Call], order: range, size: int, room: int) -> list[str]:
    entries = []
    for index in order:
        entry = _entry(index + 1, calls[index], size)
        if (room := room - len(entry) - 1) < 0:
            break
        entries.append(entry)
    return entries


def _entry(number: int, call: Call, size: int) -> str:
    notes = (
        call.cause and _line(call.cause, size),
        call.dummy and "a placeholder: no tool ran",
        call.reads_as_error and "reads like an error",
        call.subagent and "by a subagent",
    )
    remarks = "; ".join(note for note in notes if note)
    lines = [f"Said: {_line(call.remark, size)}"] if call.remark else []
    lines.append(f"{number}. {brief(call, size)} -> {call.outcome}" + (f" ({remarks})" if remarks else ""))
    if call.result:
        lines.append(f"   Result: {_line(call.result, size)}")
    return "\n".join(lines)


def brief(call: Call, size: int) -> str:
    """The tool and its arguments."""
    arguments = "(arguments not recorded)" if call.arguments_json == "null" else _line(call.arguments_json, size)
    return f"{' '.join(call.tool.split())} {arguments}"


def _line(text: str, size: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= size else f"{text[: size - size // 4]}…{text[len(text) - size // 4 :]}"
