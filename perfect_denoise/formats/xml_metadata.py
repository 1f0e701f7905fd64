"""Edits to the XML in a TIFF's tags, where a copy would mislead or tell too much."""

import re
from xml.dom import expatbuilder, minidom
from xml.parsers.expat import ExpatError

# Where the camera was. A maker's note can hold that too.
LOCATION = r"gps|latitude|longitude|altitude|LocationCreated|MakerNote"
# How the input's pixels were stored. Some readers would turn a page again for its Orientation.
STORAGE = (
    r":(Orientation|ImageWidth|ImageLength|BitsPerSample|SamplesPerPixel|Compression"
    r"|PhotometricInterpretation|[XY]Resolution|ResolutionUnit|Pixel[XY]Dimension)\b"
)
# Its tree takes some thirty times its bytes.
LONGEST_EDITED_XMP = 2 << 20
UNWANTED = re.compile(f"(?i:{LOCATION})|{STORAGE}")


def xmp_for_result(xmp: bytes) -> bytes | None:
    """None if it may hold a location, and cannot be edited."""
    # Without its zeros, UTF-16 or UTF-32 can be searched too.
    if not UNWANTED.search(xmp.replace(b"\0", b"").decode("latin-1")):
        return xmp
    if len(xmp) > LONGEST_EDITED_XMP or not (document := _parsed(xmp)):
        return None
    for element in document.getElementsByTagName("*"):
        if UNWANTED.search(_unprefixed(element.tagName)) and element.parentNode:
            element.parentNode.removeChild(element)
        for name in list(element.attributes.keys()):
            if UNWANTED.search(_unprefixed(name)) and not name.startswith("xmlns"):
                element.removeAttribute(name)
    return "".join(node.toxml() for node in document.childNodes).encode()


def ome_for_result(ome: bytes) -> bytes | None:
    """A plane with no UUID is in the file that describes it, whatever that is called. None if some
    planes, or their description, are in other files: those have not been cleaned."""
    if not re.search(rb"<(\w+:)?(UUID|BinaryOnly)\b", ome):
        return ome
    if not (document := _parsed(ome)):
        return None
    root, *elements = document.getElementsByTagName("*")
    links = [e for e in elements if _unprefixed(e.tagName) in (":UUID", ":BinaryOnly")]
    files = {"".join(text.toxml() for text in link.childNodes).strip() for link in links}
    if len(files | ({root.getAttribute("UUID")} - {""})) > 1 or "" in files:
        return None
    for link in links:
        assert link.parentNode
        link.parentNode.removeChild(link)
    return document.toxml("UTF-8")


def _parsed(xml: bytes) -> minidom.Document | None:
    """Prefixes are left unresolved, since some writers never declare theirs."""
    try:
        document = expatbuilder.parseString(xml.rstrip(b"\0"), namespaces=False)
    except (ExpatError, LookupError, ValueError):
        return None
    # A DTD could hold what was removed from the elements.
    return None if document.doctype else document


def _unprefixed(name: str) -> str:
    return f":{name.rpartition(':')[2]}"
