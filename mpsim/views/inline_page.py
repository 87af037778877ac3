"""Shows the web page of a circuit inside a notebook."""

from dataclasses import dataclass, field
from html import escape


@dataclass(frozen=True)
class InlinePage:
    """A web page on which a circuit runs. A notebook shows it if it is the last value of a cell.

    Attributes:
        html: the text of the page.
    """

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # In its sandbox, the page cannot reach the notebook around it.
        return (
            '<iframe title="mpsim" sandbox="allow-scripts" allow="clipboard-write *" '
            'style="width: 100%; height: 640px; box-sizing: border-box; border: 1px solid #ccc; '
            f'resize: vertical" srcdoc="{escape(self.html)}"></iframe>'
        )
