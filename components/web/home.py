"""The first page: what each analysis answers, and its examples."""

from typing import Any

from dash import html

from reproscope.components.catalogue import PAGES
from reproscope.components.core.page import Page
from reproscope.components.web.site import download, href, link


def page() -> list[Any]:
    return [
        html.Div(
            [
                html.H1("See what reproduces in your omics data"),
                html.P(
                    "Compare studies, platforms and measurement sessions. Every number comes with "
                    "what chance alone would give, and every result has a link.",
                    className="intro",
                ),
            ],
            className="hero",
        ),
        html.Div([_card(p) for p in PAGES.values() if p.parent is None], className="analyses"),
    ]


def _card(analysis: Page) -> html.Section:
    examples = [
        html.Li(
            [
                link(example.title, f"/example/{example.slug}"),
                download("input files", f"/templates/{example.slug}.zip", "note"),
            ]
        )
        for example in analysis.examples
    ]
    more = [link(p.name, f"/{p.kind}", "pill") for p in PAGES.values() if p.parent == analysis.kind]
    return html.Section(
        [
            html.Img(src=href(f"/assets/{analysis.kind}.svg"), alt=""),
            html.H2(analysis.question),
            html.P([html.Strong("You have "), analysis.needs]),
            link(f"Start {analysis.name}", f"/{analysis.kind}", "button primary"),
            html.Div([html.H3("Open an example"), html.Ul(examples, className="examples")]),
            html.Div(more, className="row"),
        ],
        className="card",
    )
