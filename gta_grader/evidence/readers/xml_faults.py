"""lxml raises one error for bad XML, for its own limits and for a lack of memory."""

from lxml import etree

from gta_grader.evidence.mishaps import mishap
from gta_grader.model import BrokenDeliverable, CannotGrade


def xml_fault(error: etree.XMLSyntaxError, damage: str) -> Exception:
    if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
        return mishap("the XML parser ran out of memory")
    if "XML_PARSE_HUGE" in error.msg:
        return CannotGrade(f"the XML passes a limit of the parser: {error.msg}")
    return BrokenDeliverable(f"{damage}: {error.msg}")
