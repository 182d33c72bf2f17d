"""Widening a sheet's filter and Excel tables over new columns, lest sorting part a row from its rewrite."""

import posixpath
import re
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr
from zipfile import ZipFile

from xlsxwriter.utility import xl_col_to_name

from retone.corpus.sources.xlsx import Sheet


def table_parts(archive: ZipFile, sheet: Sheet) -> list[str]:
    folder, name = posixpath.split(sheet.part)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return []
    tables = (link for link in ElementTree.fromstring(archive.read(links)) if link.attrib["Type"].endswith("/table"))
    return [posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))[1:] for link in tables]


def widen_ranges(xml: str, sheet: Sheet, added: int) -> str:
    """Those that start at the header and end at the last column."""
    old, new = (xl_col_to_name(len(sheet.names) - 1 + more) for more in (0, added))
    ranges = rf'(<(?:\w+:)?(?:autoFilter|table)\b[^>]*?\sref="[A-Z]+{sheet.header_row}:){old}(?=\d)'
    return re.sub(ranges, rf"\g<1>{new}", xml)


def widen_table(xml: str, sheet: Sheet, names: list[str]) -> str:
    widened = widen_ranges(xml, sheet, len(names))
    # A table with totals, with no header or from a query would need more than columns.
    if widened == xml or re.search(r'totalsRowCount="1"|headerRowCount="0"|tableType=', xml):
        return xml
    ids = [int(found) for found in re.findall(r'<(?:\w+:)?tableColumn\b[^>]*?\sid="(\d+)"', xml)]

    def with_columns(end: re.Match[str]) -> str:
        spelt = (quoteattr(name.replace("\n", "_x000a_")) for name in names)
        columns = (f'<{end[1]}tableColumn id="{at}" name={name}/>' for at, name in enumerate(spelt, max(ids) + 1))
        return "".join([*columns, end[0]])

    widened = re.sub(r'(tableColumns count=")\d+', rf"\g<1>{len(ids) + len(names)}", widened)
    return re.sub(r"</(\w+:|)tableColumns>", with_columns, widened)
