"""The members of gene sets, in the same canonical form as the tables' rows."""

from collections.abc import Sequence

from reproscope.data.identifiers.genes import EITHER, mouse_symbols
from reproscope.data.identifiers.translate import ALIAS, Vocabulary, text_key

_CURATED = 0.95  # the share of a set's members that need no alias


class Members(dict[str, str]):
    """Member -> canonical id, worked out once for each member however many sets have it."""

    def __init__(self, ids: list[dict[str, str]], of_genes: bool) -> None:
        super().__init__((target, target) for own in ids for target in own.values())
        pairs = [*sorted(pair for own in ids for pair in own.items()), *sorted(self.items())]
        self._as_in_files = {text_key(name): target for name, target in pairs}
        self._words = Vocabulary(symbols=of_genes, entrez=of_genes)
        self._mouse = Vocabulary(symbols=of_genes, mouse=of_genes)
        self._aliases: dict[str, str] = {}

    def __missing__(self, member: str) -> str:
        target = self._as_in_files.get(text_key(member))
        match = None if target else self._vocabulary(member).translate(member)
        if match and EITHER not in match.target:
            if match.how == ALIAS:
                self._aliases[member] = match.target
            else:
                target = match.target
        self[member] = target or member
        return self[member]

    def _vocabulary(self, member: str) -> Vocabulary:
        """Mouse symbols are written like Trp53; some human ones like C1orf43."""
        titled = member[:1].isupper() and not member.isupper() and "orf" not in member
        return self._mouse if titled and member.upper() in mouse_symbols() else self._words

    def resolve(self, members: Sequence[str]) -> list[str]:
        """A curated set, nearly all in official symbols, is taken as published.

        It then has the members that other tools give it, and results can be compared with
        theirs. Aliases are followed in every other list, and wherever the files use them too.
        """
        resolved = dict.fromkeys(map(self.__getitem__, members))
        if len(self._aliases.keys() & resolved.keys()) > (1 - _CURATED) * len(resolved):
            resolved = dict.fromkeys(self._aliases.get(member, member) for member in resolved)
        return list(resolved)
