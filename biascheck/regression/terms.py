"""The terms of a fit: one for each group, one for each number, and one for each category but a control's first."""

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.regression.sample import Block, Profile
from biascheck.regression.term_values import Categories, TermValues

# The listed values have one spare row at their end, which takes the categories that have no term.
SPARE_ROW = -1
# From this many categories on, it is quicker to sum by category than to multiply their zeros.
MANY_CATEGORIES = 16


class Terms:
    """`spans[i]` holds the terms of control i. A constant one has none."""

    def __init__(self, profile: Profile) -> None:
        self.groups = self.count = len(profile.people)
        self.spans: list[slice] = []
        self._listed_terms = list(range(self.groups))
        # Each is by the place of its control. A row is one of the listed values.
        self._category_of_level: dict[int, Ints] = {}
        self._row_of_level: dict[int, Ints] = {}
        # Numbers are centred and scaled, so that a salary beside a ratio loses no digits.
        self._row_centre_and_width: dict[int, tuple[int, float, float]] = {}
        # Taking out the strata's means leaves no zeros to pass over.
        has_strata = profile.strata.is_category
        for place, extent in enumerate(profile.controls):
            start, first_row = self.count, len(self._listed_terms)
            if extent.is_category:
                occurs = extent.occurs.any(axis=0)
                category = np.cumsum(occurs) - 1
                self.count += int(occurs.sum()) - 1
                if occurs.sum() >= MANY_CATEGORIES and not has_strata:
                    self._category_of_level[place] = category
                else:
                    self._row_of_level[place] = np.where(category > 0, first_row + category - 1, SPARE_ROW)
            elif (width := extent.high.max() - extent.low.min()) > 0:
                self._row_centre_and_width[place] = first_row, profile.mean(extent), width
                self.count += 1
            self.spans.append(slice(start, self.count))
            if place not in self._category_of_level:
                self._listed_terms += range(start, self.count)

    def values(self, block: Block) -> TermValues:
        categories = [
            Categories(self.spans[place], category_of_level[block.controls[place]])
            for place, category_of_level in self._category_of_level.items()
        ]
        return TermValues(self.count, np.array(self._listed_terms), self._listed(block), categories)

    def _listed(self, block: Block) -> Floats:
        rows = len(block.group)
        matrix, row = np.zeros((len(self._listed_terms) + 1, rows)), np.arange(rows)
        flat = matrix.reshape(-1)
        flat[block.group * rows + row] = 1
        for place, row_of_level in self._row_of_level.items():
            flat[(row_of_level * rows)[block.controls[place]] + row] = 1
        for place, (listed_row, centre, width) in self._row_centre_and_width.items():
            term = np.subtract(block.controls[place], centre, out=matrix[listed_row])
            term *= 1 / width
        return matrix[:SPARE_ROW]
