import pptx
import pytest
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Inches, Pt

from gta_grader.evidence import Heading
from gta_grader.evidence.readers.office import slides
from tests.evidence.office.builders import by_place, hidden_text, linked, patched, picture, saved

BOX = (Inches(1), Inches(2), Inches(4), Inches(1))
NAVY, WHITE = RGBColor(0x1F, 0x38, 0x64), RGBColor(255, 255, 255)


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5])
    return deck


def write(shape, text="Kiln", colour=None):
    run = shape.text_frame.paragraphs[0].add_run()
    run.text = text
    if colour:
        run.font.color.rgb = colour
    return run.font


def fill(owner, colour):
    owner.fill.solid()
    owner.fill.fore_color.rgb = colour
    return owner


def white_box(slide):
    write(slide.shapes.add_textbox(*BOX), colour=WHITE)


def test_tables_groups_charts_and_notes_each_have_their_place(deck, tmp_path):
    slide = deck.slides[0]
    write(slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX), "Dock 9")
    slide.shapes.title.text = "Yard"
    slide.shapes.add_table(1, 2, *BOX).table.cell(0, 1).text = "Kiln 412"
    data = CategoryChartData(number_format="0.0")
    data.categories = ["North", "South"]
    data.add_series("Share", [58.5, 41])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, data).chart.chart_title.text_frame.text = "Split"
    points = XyChartData()
    points.add_series("Load").add_data_point(3, 77)
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *BOX, points)
    slide.notes_slide.notes_text_frame.text = "Pause here"
    source = saved(deck, tmp_path / "a.pptx")
    pie = next(part.partname[1:] for part in deck.part.package.iter_parts() if "/charts/" in part.partname)
    read = slides.read(patched(source, {pie: lambda xml: xml.replace("pieChart", "pie3DChart")}))
    assert by_place(read.passages) == {
        "slide 1": "Yard\nDock 9\n\tKiln 412",
        "slide 1, chart 1": "Split\n\tShare\nNorth\t58.5\nSouth\t41.0",
        "slide 1, chart 2": "\tLoad\n3\t77",
        "slide 1, notes": "Pause here",
    }
    assert read.headings == (Heading("Yard", 1, "slide 1"),)
    assert read.properties == {"slides": 1, "charts": 2, "pictures": 0}


def test_smartart_and_the_newer_chart_types_are_read(deck, tmp_path):
    frames = "".join(
        f"<p:graphicFrame><a:graphic><a:graphicData>{graphic}</a:graphicData></a:graphic></p:graphicFrame>"
        for graphic in ('<relIds xmlns="diagram" r:dm="art"/>', '<chart xmlns="chartex" r:id="fall"/>')
    )
    diagram = '<m xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><a:p><a:t>Sort</a:t></a:p></m>'
    waterfall = (
        '<chartSpace xmlns="chartex"><chartData><data id="0"><strDim type="cat"><lvl><pt idx="0">Tax</pt></lvl>'
        '</strDim><numDim type="val"><lvl><pt idx="0">-12</pt></lvl></numDim></data></chartData>'
        '<series layoutId="waterfall"><tx><txData><v>Cash</v></txData></tx><dataId val="0"/></series></chartSpace>'
    )
    links = linked("art", "diagramData", "/art.xml"), linked("fall", "chartEx", "/fall.xml")
    changes = {
        "ppt/slides/slide1.xml": lambda xml: xml.replace("</p:spTree>", frames + "</p:spTree>"),
        "ppt/slides/_rels/slide1.xml.rels": lambda xml: links[0](links[1](xml)),
        "art.xml": diagram,
        "fall.xml": waterfall,
    }
    read = slides.read(patched(saved(deck, tmp_path / "a.pptx"), changes))
    assert by_place(read.passages) == {"slide 1, diagram": "Sort", "slide 1, chart 1": "\tCash\nTax\t-12"}


def beside_a_dark_shape(slide):
    fill(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, 0, 0, Inches(9), Inches(1)), NAVY)
    white_box(slide)


def in_the_background_colour(slide):
    write(slide.shapes.add_textbox(*BOX)).color.theme_color = MSO_THEME_COLOR.BACKGROUND_1


def white_by_the_shapes_style(slide):
    write(fill(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *BOX), WHITE))


def black_by_the_master(slide):
    fill(slide.background, RGBColor(0, 0, 0))
    write(slide.shapes.title)


def tiny(slide):
    write(slide.shapes.add_textbox(*BOX)).size = Pt(1)


def moved_off_with_its_group(slide):
    group = slide.shapes.add_group_shape()
    write(group.shapes.add_textbox(*BOX))
    group.left = Inches(12)


def in_a_row_below_the_slide(slide):
    slide.shapes.add_table(10, 1, 0, 0, Inches(4), Inches(10)).table.cell(9, 0).text = "Kiln"


def on_a_hidden_slide(slide):
    write(slide.shapes.title)
    slide.element.set("show", "0")


def under_a_rectangle(slide, text="Kiln", kind=MSO_SHAPE.RECTANGLE):
    write(slide.shapes.add_textbox(*BOX), text)
    return fill(slide.shapes.add_shape(kind, *BOX), NAVY)


def under_an_oval(slide):
    under_a_rectangle(slide, kind=MSO_SHAPE.OVAL)


def spilling_from_under_a_rectangle(slide):
    under_a_rectangle(slide, "A line that runs on far past its box, to the Kiln")


def under_a_tinted_pane(slide):
    (colour,) = under_a_rectangle(slide).element.xpath("p:spPr//a:srgbClr")
    colour.append(colour.makeelement(colour.tag.replace("srgbClr", "alpha"), val="30000"))


def over_a_dark_shape(slide):
    fill(slide.shapes.add_shape(MSO_SHAPE.OVAL, *BOX), NAVY)
    white_box(slide)


def over_a_picture(slide):
    slide.shapes.add_picture(picture(colour="navy"), *BOX)
    white_box(slide)


def on_a_dark_master(slide):
    fill(slide.slide_layout.slide_master.background, NAVY)
    white_box(slide)


def over_a_band_of_the_layout(slide):
    slide.slide_layout.shapes._spTree.append(fill(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *BOX), NAVY).element)
    white_box(slide)


def in_a_styled_table(slide):
    write(slide.shapes.add_table(1, 1, *BOX).table.cell(0, 0), colour=WHITE)


def partly_off_the_slide(slide):
    write(slide.shapes.add_textbox(Inches(9), *BOX[1:]))


HIDDEN = [white_box, beside_a_dark_shape, in_the_background_colour, white_by_the_shapes_style, black_by_the_master]
HIDDEN += [tiny, moved_off_with_its_group, in_a_row_below_the_slide, on_a_hidden_slide, under_a_rectangle]
SEEN = [over_a_dark_shape, over_a_picture, on_a_dark_master, over_a_band_of_the_layout, in_a_styled_table]
SEEN += [partly_off_the_slide, under_an_oval, spilling_from_under_a_rectangle, under_a_tinted_pane]


@pytest.mark.parametrize("draw", HIDDEN + SEEN)
def test_text_counts_only_if_a_viewer_sees_it(deck, tmp_path, draw):
    draw(deck.slides[0])
    read = slides.read(saved(deck, tmp_path / "a.pptx"))
    assert ("Kiln" in read.text, "Kiln" in hidden_text(read)) == (draw in SEEN, draw in HIDDEN)


@pytest.mark.needs("soffice")
def test_a_slide_keeps_its_number_after_a_hidden_one(deck, tmp_path):
    on_a_hidden_slide(deck.slides[0])
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Shown"
    source = saved(deck, tmp_path / "a.pptx")
    read = slides.read(source)
    assert (by_place(read.passages), read.properties["slides"]) == ({"slide 2": "Shown"}, 1)
    assert [drawn.location for drawn in slides.pictures(source, 5)] == ["slide 2"]
