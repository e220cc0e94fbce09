"""Decides a leaf by its check."""

from gta_grader.checks import Finding, parse_check
from gta_grader.checks.atomic.base import AtomicCheck, prediction_of
from gta_grader.evidence import Evidence
from gta_grader.model import FULL_MARKS, BrokenDeliverable, Checkpoint, InputError, Verdict, describe
from gta_grader.model.atomic.steps import Similar
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.verdicts import load_verdicts, save_verdicts


def run_check(
    leaf: Checkpoint, evidence: Evidence, store: Store, similar: Similar, *, allow_unsandboxed: bool
) -> Verdict:
    """The boundary: checks and readers just raise, and here that becomes a zero or an ungraded leaf."""
    assert leaf.check
    try:
        check = parse_check(leaf.check, evidence.task.folder, allow_unsandboxed=allow_unsandboxed)
        if isinstance(check, AtomicCheck):
            return _verdict(check.compare(prediction_of(evidence), similar), leaf)
        if (fingerprint := check.fingerprint()) is None:
            return _verdict(check.run(evidence), leaf)
        marks = [f"{one.name} {one.digest}" for part in (evidence.inputs, evidence.work) for one in part]
        keys = {
            leaf.id: key_of(
                "check", repr((leaf.check, leaf.is_penalty)), fingerprint, evidence.library.equipment, *marks
            )
        }
        if not (verdicts := load_verdicts(store, keys)):
            verdicts = {leaf.id: _verdict(check.run(evidence), leaf)}
            evidence.confirm()
            save_verdicts(store, keys, verdicts)
        return verdicts[leaf.id]
    except BrokenDeliverable as fault:  # The agent's failure: a zero that counts.
        return Verdict(score=0, by=_name(leaf), reason=redact(str(fault)))
    except InputError:  # The store has failed, so nothing more could be kept.
        raise
    except Exception as fault:  # Ours: never a zero, and never the end of the job.
        return Verdict(score=None, by=_name(leaf), reason=redact(describe(fault)))


def _verdict(finding: Finding, leaf: Checkpoint) -> Verdict:
    if not 0 <= finding.credit <= 1:
        raise ValueError(f"the check gave a credit of {finding.credit}, outside 0 to 1")
    expected, observed = redact(finding.expected), redact(finding.observed)
    location = ", ".join(filter(None, (finding.file, finding.location))) or None
    return Verdict(
        score=FULL_MARKS * finding.credit,
        by=_name(leaf),
        reason=f"{'A fault if there is' if leaf.is_penalty else 'Expected'}: {expected}. Saw: {observed}"
        + (f" ({location})" if location else ""),
        expected=expected,
        observed=observed,
        location=location,
    )


def _name(leaf: Checkpoint) -> str:
    assert leaf.check
    return f"check:{leaf.check['type']}"
