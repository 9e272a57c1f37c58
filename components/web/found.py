"""Offers back what the data folder holds without a record."""

from collections.abc import Sequence

from dash import html

from reproscope.data.wording import count, listing

_MOST_LISTED = 20


def offer(noun: str, names: Sequence[str], damaged: Sequence[str]) -> html.Div:
    """Its button is "restore-NOUNs"."""
    warning = f"Damaged, and passed over: {listing(damaged)}. Restore from a backup if you can."
    more = [f"and {len(names) - _MOST_LISTED:,} more"] if len(names) > _MOST_LISTED else []
    parts = [
        html.H2(f"{count(len(names), noun)} found without a record"),
        html.P(
            "This follows a partial restore of the data folder, or an interrupted deletion. "
            "Whatever you restore can then be used, or deleted, as usual."
        ),
        html.Ul([html.Li(name) for name in [*names[:_MOST_LISTED], *more]]),
        html.Div(
            html.Button(f"Restore the {noun}s", id=f"restore-{noun}s", className="button primary")
        ),
    ]
    return html.Div(
        [
            html.P(warning, className="warning") if damaged else None,
            html.Section(parts, className="card stack") if names else None,
        ],
        className="stack found",
    )
