"""The manual's links lead somewhere."""

import re

from support import ROOT


def test_every_link_has_a_target_and_every_page_a_link():
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    links = (
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    )
    targets = {(page.parent / link).resolve() for page, link in links}
    assert [target for target in targets if not target.exists()] == []
    assert [page for page in pages[1:] if page not in targets] == []
