import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.evidence.readers.office.number_formats import display

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 123456789012.0, "123456789012"),
        ("General", -0.00001, "-0.00001"),
        ('General" kg"', 3.5, "3.5 kg"),
        ("0.00", 0.999, "1.00"),
        ("0.00", 2.675, "2.68"),
        ("0.00", -0.001, "0.00"),
        ("0", 2.5, "3"),
        ("#.##", 0.5, ".5"),
        ("000000", 651.0, "000651"),
        ("#,##0", -1234567.5, "-1,234,568"),
        ('#,##0.0,,"M"', 1234567.0, "1.2M"),
        ("0.0%", 0.9825, "98.3%"),
        ("+0.0%;-0.0%", 0.5, "+50.0%"),
        ("0.0x", 2.5, "2.5x"),
        ("£#,##0", 1234.0, "£1,234"),
        ("#,##0.00 [$€-407]", 1234.5, "1,234.50 €"),
        ("$#,##0", -5.0, "-$5"),
        ('"$"#,##0_);[Red]("$"#,##0)', -3.0, "($3)"),
        (ACCOUNTING, -1234.5, "$(1,234.50)"),
        (ACCOUNTING, 0.0, "$-"),
        (ACCOUNTING, "n/a", "n/a"),
        ("(000) 000-0000", 5551234567.0, "(555) 123-4567"),
        ('[>=1000]0.0,"k";0', 1500.0, "1.5k"),
        ('[>=1000]0.0,"k";0', 15.0, "15"),
        ("0.00E+00", 99999.0, "1.00E+05"),
        ("##0.0E+0", 0.012, "12.0E-3"),
        ("# ?/?", 1.5, "1 1/2"),
        ("# ?/8", 0.25, "2/8"),
        ('0.0" km/h"', 3.0, "3.0 km/h"),
        ("@", 12.5, "12.5"),
        ('"No. "@', "7", "No. 7"),
        (";;;", 5.0, ""),
        (";;;", "text", ""),
        ("0;;", 0.0, ""),
        ("YYYY-MM-DD", 45000.0, "2023-03-15"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 45000.0, "Wednesday, March 15, 2023"),
        ("yyyy年m月d日", 45000.0, "2023年3月15日"),
        ("d/m/yy h:mm AM/PM;@", 45000.75, "15/3/23 6:00 PM"),
        ("h:mm", 1 / 3, "8:00"),
        ("mm:ss.0", 0.01, "14:24.0"),
        ("[h]:mm", 1.5, "36:00"),
        ("m/d/yyyy", 1.0, "1/1/1900"),
    ],
)
def test_a_value_is_displayed_as_in_excel(code, value, shown):
    assert display(value, code) == shown


@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#?.,%/E+-;"\\[]<>=$ymdhs@_* 1', max_size=12))
def test_a_number_under_any_code_is_displayed_briefly(value, code):
    assert len(display(value, code)) < 1_000
