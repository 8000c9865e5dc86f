"""Charts through openpyxl, with every default spelled out where Excel and LibreOffice differ."""

from typing import Any

from openpyxl.chart import BarChart as Bars
from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef, StrRef
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series as BarSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun

from excel_nn.sheet.charts import Axis, BarChart, Chart, Series, SquareChart
from excel_nn.sheet.formula import Cell
from excel_nn.sheet.theme import FAINT, FONT, INK, MUTED, NAVY, ROW_PIXELS, RULE, WHITE
from excel_nn.xlsx import Area

_EMU_PER_POINT = 12700
# Pixels around a square plot, for the titles, the ticks and the legend.
_LEFT, _RIGHT, _ABOVE, _BELOW = 58, 16, 46, 96
# A chart this many times as wide as it is high has its legend on the right.
_FLAT = 1.7


def _letters(size: int, colour: str, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=size * 100, b=bold, solidFill=colour, latin=Font(typeface=FONT))


def _text_style(size: int, colour: str, bold: bool = False) -> RichText:
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=_letters(size, colour, bold)))
    paragraph.r = []
    return RichText(p=[paragraph])


def _title(text: str, size: int, colour: str, bold: bool = False) -> Title:
    letters = _letters(size, colour, bold)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=letters), r=[RegularTextRun(rPr=letters, t=text)])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _line(colour: str, points: float) -> LineProperties:
    return LineProperties(solidFill=colour, w=round(points * _EMU_PER_POINT)) if points else LineProperties(noFill=True)


def _style_axis(drawn: Any, axis: Axis) -> None:
    drawn.scaling.min, drawn.scaling.max, drawn.majorUnit = axis.low, axis.high, axis.step
    drawn.scaling.logBase = 10 if axis.logarithmic else None
    drawn.delete = not axis.title
    drawn.crosses = "min"
    drawn.majorGridlines = None
    if axis.title:
        drawn.title = _title(axis.title, 11, MUTED)
        drawn.majorGridlines = ChartLines(GraphicalProperties(ln=_line(FAINT, 0.75)))
        drawn.spPr = GraphicalProperties(ln=_line(RULE, 1))
        drawn.txPr = _text_style(10, MUTED)
        drawn.numFmt = NumFmt(axis.format, sourceLinked=False)
        drawn.tickLblPos = "low"


def _label(name: str | Cell) -> SeriesLabel:
    return SeriesLabel(v=name or " ") if isinstance(name, str) else SeriesLabel(StrRef(name.area.absolute()))


def _bars(series: Series, order: int) -> BarSeries:
    return BarSeries(
        idx=order,
        order=order,
        tx=_label(series.name),
        cat=AxDataSource(strRef=StrRef(series.x.area.absolute())),
        val=NumDataSource(NumRef(series.y.area.absolute())),
        spPr=GraphicalProperties(solidFill=series.colour),
        invertIfNegative=False,
    )


def _series(series: Series, order: int) -> XYSeries:
    marker = Marker(symbol=series.marker)  # type: ignore[arg-type]
    if series.marker != "none":
        marker.size = series.size
        marker.spPr = GraphicalProperties(solidFill=series.colour, ln=_line(WHITE, 0.5))
    drawn = XYSeries(
        idx=order,
        order=order,
        tx=_label(series.name),
        xVal=AxDataSource(NumRef(series.x.area.absolute())),
        yVal=NumDataSource(NumRef(series.y.area.absolute())),
        spPr=GraphicalProperties(solidFill=series.colour, ln=_line(series.colour, series.line)),
        marker=marker,
        smooth=False,
    )
    if series.labelled:
        hidden: dict[str, Any] = dict.fromkeys(
            ["showVal", "showCatName", "showLegendKey", "showPercent", "showBubbleSize"], False
        )
        style = _text_style(series.label_size, series.label_colour, bold=True)
        drawn.dLbls = DataLabelList(showSerName=True, dLblPos="ctr", txPr=style, **hidden)
        if series.label_fill:
            drawn.dLbls.spPr = GraphicalProperties(solidFill=series.label_fill)
    return drawn


def _square(width: int, height: int) -> Layout:
    side = min(width - _LEFT - _RIGHT, height - _ABOVE - _BELOW)
    left = (width + _LEFT - _RIGHT - side) / 2
    x, y, w, h = (round(share, 4) for share in (left / width, _ABOVE / height, side / width, side / height))
    return Layout(ManualLayout("inner", "edge", "edge", x=x, y=y, w=w, h=h))


def openpyxl_chart(chart: Chart, area: Area) -> ScatterChart | Bars:
    has_bars = isinstance(chart, BarChart)
    drawn = (
        Bars(varyColors=False, gapWidth=60) if has_bars else ScatterChart(scatterStyle="lineMarker", varyColors=False)
    )
    drawn.title = _title(chart.title, 13, NAVY, bold=True)
    drawn.roundedCorners = False
    drawn.graphical_properties = GraphicalProperties(solidFill=WHITE, ln=_line(RULE, 0.75))
    drawn.legend = None
    if chart.legend:
        unnamed = [LegendEntry(index, delete=True) for index, series in enumerate(chart.series) if series.name == ""]
        drawn.legend = Legend(
            "r" if chart.width > _FLAT * chart.rows * ROW_PIXELS else "b",
            legendEntry=unnamed,
            overlay=False,
            txPr=_text_style(11, INK),
        )
    drawn.series = [(_bars if has_bars else _series)(series, order) for order, series in enumerate(chart.series)]
    if isinstance(chart, SquareChart):
        drawn.layout = _square(chart.width, chart.rows * ROW_PIXELS)
    drawn.x_axis.axPos = "b"
    _style_axis(drawn.x_axis, chart.x)
    _style_axis(drawn.y_axis, chart.y)
    if has_bars:
        # Bars grow from zero, in either direction.
        drawn.x_axis.crosses, drawn.x_axis.majorGridlines = "autoZero", None
    drawn.anchor = TwoCellAnchor(
        _from=AnchorMarker(col=area.left - 1, row=area.top - 1), to=AnchorMarker(col=area.right, row=area.bottom)
    )
    return drawn
