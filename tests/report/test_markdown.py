import re

import pytest
from markdown_it import MarkdownIt

from preflight.report import markdown
from tests.report.review_samples import MARKUP, finding, many, result, saying

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def structure(document):
    return [
        (token.type, [child.type for child in token.children or () if child.type not in ("text", "code_inline")])
        for token in PARSER.parse(document)
    ]


def test_a_finding_has_its_excerpt_and_its_fix_as_a_diff():
    excerpt, said, diff = (token for token in PARSER.parse(markdown.render(result(finding()))) if token.type == "fence")
    assert excerpt.content.splitlines() == [
        "--> addons/values.yaml",
        "    1 | kind: Déploiement",
        "    3 |   apiVersion: v1",
        "    4 |   metadata: {}",
        "      = the third marker",
        "--> apps/root.yaml",
        "    1 | path: addons",
        "      = reads addons/",
    ]
    assert said.content == "Failed to unmarshal\n"
    assert diff.info == "diff"
    assert {"-  metadata: {}", '+  "metadata": {}'} <= set(diff.content.splitlines())


def test_what_is_to_be_typed_can_be_copied():
    document = markdown.render(result(finding(fix='add  exclude: "a_b*"  or see https://example.com/a_b')))
    assert '**Fix:** add `exclude: "a_b*"` or see `https://example.com/a_b`' in document


def test_says_what_was_fixed():
    document = markdown.render(result(fixed=(finding(),)))
    assert "1 fixed" in document.splitlines()[0]
    assert "### Fixed\n\n- `values-read-as-manifest` at `addons/values.yaml:4`" in document


def test_a_long_report_keeps_the_worst_and_stays_within_the_limit():
    document = markdown.render(many(error=3, warning=500), limit=1500)
    assert len(document.encode()) <= 1500
    assert document.count("### Error") == 3
    assert document.endswith(" did not fit here.\n")
    assert "| 500 | warning |" in document


@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text(text):
    document = markdown.render(saying(text))
    # The further lines of a note become a block.
    assert structure(document) == structure(markdown.render(saying("plain\nmore" if "\n" in text else "plain")))
    children = (child for token in PARSER.parse(document) for child in token.children or ())
    prose = "".join(child.content for child in children if child.type == "text")
    assert not re.search(r"@\w|#\d|://|www\.\w", prose)
    assert not set(document.encode().decode()) & set("\x1b\x07\x9b\x00\r")
