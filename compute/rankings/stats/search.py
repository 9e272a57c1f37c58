"""Finds R2KS's best rectangle exactly, without visiting most of the plane.

The genes are points, one to each row and column. With r rows and c columns taken,

    f(r, c) = weight of the points inside − price · cut[0, r] · cut[1, c].

The plane is cut into blocks. Inside the block whose lower corner is (r0, c0),

    f(r, c) ≤ f(r0, c0) + [f(r, c0) − f(r0, c0)] + [f(r0, c) − f(r0, c0)] + the block's own weight.

The two brackets are running sums along the block's sides. Their peaks are found for a whole strip
of blocks at once, in vector registers, and only a block whose bound beats the best value so far
is opened. Axis 0 is rows and axis 1 columns, throughout.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from reproscope.compute.core.kernel import kernel
from reproscope.compute.rankings.stats.lists import ABSENT, Lists

LANES = 8  # the compiled loop over a strip's blocks takes this many at a time
ROUNDING = 1e-14  # a gain this small makes no rectangle, and no other end, the better one
FLOAT32_STEP = 2.0**-23


class Plane(NamedTuple):
    """The points, and scratch space. Made outside numba, which compiles allocation slowly."""

    partner: np.ndarray  # [axis, k]: where the k-th point along this axis stands on the other
    weight: np.ndarray  # [axis, k]: that point's weight
    cut: np.ndarray  # [axis, k]: the shortest cut-off that takes in k points
    corner: np.ndarray  # [p, q]: the weight in the first p × q blocks
    bound: np.ndarray  # [p, q]: no f in this block is larger
    peak: np.ndarray  # [axis, strip, block]: the highest running sum along the block's side
    lanes: np.ndarray  # each block's lower edge and its price, across a strip
    taken: np.ndarray  # the weights in an open block's columns, down to the current row


def empty_plane(points: int) -> Plane:
    """Room for up to this many points: linear in their number."""
    blocks = blocks_across(points)
    room = points + 4 * blocks + 1
    return Plane(
        partner=np.empty((2, room), np.int32),
        weight=np.empty((2, room)),
        cut=np.empty((2, room)),
        corner=np.empty((blocks + 1, blocks + 1)),
        bound=np.empty((blocks, blocks)),
        peak=np.empty((2, blocks, blocks), np.float32),
        lanes=np.empty((2, blocks), np.float32),
        taken=np.empty(room),
    )


@register_jitable
def blocks_across(points: int) -> int:
    """About √points / 2: more blocks cost more to bound, and fewer cost more to open."""
    return LANES * (1 + int(points**0.5 / (2 * LANES)))


@register_jitable
def shared_order(
    lists: Lists, a: int, b: int, room: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """N, then the two lists' orders and ranks among their N shared items; uses 4 rows of `room`."""
    order, rank, length = lists.order, lists.rank, lists.length
    n = rank.shape[1]
    if length[a] == n and length[b] == n:
        return n, order[a], order[b], rank[a], rank[b]
    for side in range(2):
        own, other = (b, a) if side else (a, b)
        n = 0
        for position in range(length[own]):
            item = np.uint32(order[own, position])
            room[side, np.uint64(n)] = item
            room[2 + side, item] = n
            n += rank[other, item] != ABSENT
    return n, room[0], room[1], room[2], room[3]


@kernel()
def search_pairs(
    lists: Lists,
    pairs: np.ndarray,
    pivot_share: float,
    matches: np.ndarray,
    plane: Plane,
    room: np.ndarray,
    score: np.ndarray,
    counts: np.ndarray,
) -> None:
    last_n = 0
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        n, order_a, order_b, rank_a, rank_b = shared_order(lists, a, b, room)
        counts[0, pair], counts[1, pair] = n, matches[0]
        if n == 0:
            continue
        pivot = round(pivot_share * n)
        total = pivot * (pivot + 1.0) * (pivot + 2.0) / 6 + (n - pivot)
        price = total / (float(n) * n)
        # Past the pivot a step gains at most 1 and costs at least `price`.
        reach = pivot if price >= 1 else n
        for turn in range(len(matches)):
            match = matches[turn]
            points = _place_points(
                plane,
                order_a,
                order_b,
                rank_a,
                rank_b,
                n,
                match,
                pivot,
                reach,
                room[4],
                n == last_n,
            )
            last_n = n
            value, rows, columns = _best_rectangle(plane, points, price, score[pair] * total)
            if value / total > score[pair] + ROUNDING:
                score[pair], counts[1, pair] = value / total, match
                counts[2, pair], counts[3, pair] = plane.cut[0, rows], plane.cut[1, columns]
                overlap = 0
                for row in range(rows):
                    overlap += plane.partner[0, row] < columns
                counts[4, pair] = overlap


@register_jitable
def _place_points(
    plane: Plane,
    order_a: np.ndarray,
    order_b: np.ndarray,
    rank_a: np.ndarray,
    rank_b: np.ndarray,
    n: int,
    match: int,
    pivot: int,
    reach: int,
    row_at: np.ndarray,
    same_n: bool,
) -> int:
    """Puts the items within `reach` of both matched ends on the plane, and counts them."""
    partner, weight, cut = plane.partner, plane.weight, plane.cut
    start_a, step_a = (n - 1, -1) if match & 2 else (0, 1)
    start_b, step_b = (n - 1, -1) if match & 1 else (0, 1)
    cut[0, 0] = cut[1, 0] = 0.0
    if pivot <= 1:  # every item is a point, of weight 1
        for x in range(n):
            y = start_b + step_b * rank_b[np.uint32(order_a[np.uint64(start_a + step_a * x)])]
            partner[0, x], partner[1, np.uint32(y)] = y, x
        for axis in range(0 if same_n else 2):  # the last pair's weights and cuts still stand
            for k in range(n):
                weight[axis, k], cut[axis, np.uint64(k + 1)] = 1.0, k + 1
        return n
    # Each item is written, and kept only if the count then moves on: no branch to mispredict.
    points = 0
    for x in range(reach):
        y = start_b + step_b * rank_b[np.uint32(order_a[np.uint64(start_a + step_a * x)])]
        row_at[x] = points
        cut[0, np.uint64(points + 1)] = x + 1
        points += y < reach
    points = 0
    for y in range(reach):
        x = start_a + step_a * rank_a[np.uint32(order_b[np.uint64(start_b + step_b * y)])]
        partner[1, np.uint64(points)] = x
        cut[1, np.uint64(points + 1)] = y + 1
        points += x < reach
    for column in range(points):
        x = partner[1, column]
        height = max(pivot - max(x, int(cut[1, column + 1]) - 1), 1)
        row = np.uint32(row_at[np.uint32(x)])
        partner[0, row], partner[1, column] = column, row
        weight[0, row] = weight[1, column] = height * (height + 1) >> 1
    return points


@register_jitable
def _best_rectangle(
    plane: Plane, points: int, price: float, floor: float
) -> tuple[float, int, int]:
    """The largest f, and its rows and columns; or `floor`, if none is larger."""
    blocks = blocks_across(points)
    side = 4 * (points // (4 * blocks) + 1)
    partner, weight, cut, corner, bound, peak = (
        plane.partner, plane.weight, plane.cut, plane.corner, plane.bound, plane.peak,
    )  # fmt: skip
    for axis in range(2):  # weightless points fill the last blocks
        for k in range(points, blocks * side):
            partner[axis, k] = k
            weight[axis, k] = 0.0
            cut[axis, k + 1] = cut[axis, points]

    best, rows, columns = _fill_corners(plane, blocks, side, price)
    best = max(best, floor)
    for axis in range(2):
        _fill_peaks(plane, axis, blocks, side, price, best)

    # The peaks are single precision: this share of a side's terms covers their rounding.
    rounding = (2 * side + 8) * FLOAT32_STEP
    highest, first = best, -1
    for p in range(blocks):
        x0, x1 = price * cut[0, p * side], price * cut[0, (p + 1) * side]
        for q in range(blocks):
            if bound[p, q] > best:
                area = x0 * cut[1, q * side]
                terms = corner[p + 1, q + 1] - corner[p, q] + x1 * cut[1, (q + 1) * side] - area
                own = corner[p + 1, q + 1] - corner[p + 1, q] - corner[p, q + 1] + corner[p, q]
                sides = float(peak[0, p, q]) + float(peak[1, q, p]) + rounding * terms
                bound[p, q] = corner[p, q] - area + sides + own
                if bound[p, q] > highest:
                    highest, first = bound[p, q], p

    # The most promising strip goes first, so that its value closes most other blocks.
    for turn in range(blocks if first >= 0 else 0):
        p = (first + turn) % blocks
        for q in range(blocks):
            if bound[p, q] > best:
                value, r, c = _open_block(plane, points, p, q, side, price, best)
                if value > best:
                    best, rows, columns = value, r, c
    return best, min(rows, points), min(columns, points)


@register_jitable
def _fill_corners(plane: Plane, blocks: int, side: int, price: float) -> tuple[float, int, int]:
    """The best corner, and a first bound: the upper corner's weight at the lower one's price."""
    partner, weight, cut, corner, bound = (
        plane.partner, plane.weight, plane.cut, plane.corner, plane.bound,
    )  # fmt: skip
    best, rows, columns = 0.0, 0, 0
    per_side = 1.0 / side
    for q in range(blocks + 1):
        corner[0, q] = 0.0
    for p in range(blocks):
        for q in range(blocks + 1):
            corner[p + 1, q] = 0.0
        for k in range(side):
            r = np.uint64(p * side + k)
            corner[p + 1, np.uint64(int((partner[0, r] + 0.5) * per_side) + 1)] += weight[0, r]
        x0, x1 = price * cut[0, p * side], price * cut[0, (p + 1) * side]
        strip = 0.0
        for q in range(blocks):
            strip += corner[p + 1, q + 1]
            inside = corner[p, q + 1] + strip
            corner[p + 1, q + 1] = inside
            bound[p, q] = inside - x0 * cut[1, q * side]
            value = inside - x1 * cut[1, (q + 1) * side]
            if value > best:
                best, rows, columns = value, (p + 1) * side, (q + 1) * side
    return best, rows, columns


@register_jitable(fastmath=True)
def _fill_peaks(plane: Plane, axis: int, blocks: int, side: int, price: float, best: float) -> None:
    """The peaks along one axis, for each strip that holds a block still in the running."""
    partner, weight, cut, bound, peak, lanes = (
        plane.partner, plane.weight, plane.cut, plane.bound, plane.peak, plane.lanes,
    )  # fmt: skip
    zero = np.float32(0.0)
    for b in range(blocks):
        lanes[0, b] = b * side
        lanes[1, b] = price * cut[1 - axis, b * side]
    for strip in range(blocks):
        running = False
        for b in range(blocks):
            running |= (bound[b, strip] if axis else bound[strip, b]) > best
            peak[axis, strip, b] = zero
        # From the far end, a running sum's peak is max(0, this step + the peak of the rest).
        # Four points go at a time, so that it stays in a register between them.
        for step in range(side // 4 if running else 0):
            k = (strip + 1) * side - 4 * step
            at0, w0, d0 = _point(partner, weight, cut, axis, k - 1)
            at1, w1, d1 = _point(partner, weight, cut, axis, k - 2)
            at2, w2, d2 = _point(partner, weight, cut, axis, k - 3)
            at3, w3, d3 = _point(partner, weight, cut, axis, k - 4)
            for b in range(blocks):
                edge, cost, rest = lanes[0, b], lanes[1, b], peak[axis, strip, b]
                rest = max(zero, rest + (w0 if at0 < edge else zero) - d0 * cost)
                rest = max(zero, rest + (w1 if at1 < edge else zero) - d1 * cost)
                rest = max(zero, rest + (w2 if at2 < edge else zero) - d2 * cost)
                peak[axis, strip, b] = max(zero, rest + (w3 if at3 < edge else zero) - d3 * cost)


@register_jitable
def _point(
    partner: np.ndarray, weight: np.ndarray, cut: np.ndarray, axis: int, k: int
) -> tuple[np.float32, np.float32, np.float32]:
    """Its place on the other axis, its weight, and how far it moves the cut-off."""
    u = np.uint64(k)
    moved = cut[axis, np.uint64(k + 1)] - cut[axis, u]
    return np.float32(partner[axis, u]), np.float32(weight[axis, u]), np.float32(moved)


@register_jitable
def _open_block(
    plane: Plane, points: int, p: int, q: int, side: int, price: float, best: float
) -> tuple[float, int, int]:
    """The block's largest f, if that beats `best`."""
    partner, weight, cut, taken = plane.partner, plane.weight, plane.cut, plane.taken
    r0, c0 = p * side, q * side
    x = price * cut[0, r0]
    inside = plane.corner[p, q]

    # Keep the columns, low to high, where f on the first row is within reach of the best.
    ceiling = inside - x * cut[1, c0] + plane.peak[1, q, p]
    needed = best - (plane.bound[p, q] - ceiling)
    low, high, left = -1, -1, 0.0
    ceiling = -np.inf
    for c in range(c0, min(c0 + side, points)):
        u = np.uint64(c)
        taken[u] = weight[1, u] * (partner[1, u] < r0)
        value = inside + taken[u] - x * cut[1, u + np.uint64(1)]
        if value > needed:
            if low < 0:
                low, left = c, inside
            high, ceiling = c + 1, max(ceiling, value)
        inside += taken[u]

    # `ceiling` stays above the whole of the current row, which is read only if it beats the best.
    rows, columns = 0, 0
    cheapest = price * cut[1, low + 1]
    for r in range(r0, min(r0 + side, points) if low >= 0 else r0):
        u = np.uint64(r)
        at, w = partner[0, u], weight[0, u]
        left += w * (at < low)
        if np.uint64(at - low) < np.uint64(high - low):
            taken[at] = w
        ceiling += w * (at < high) - cheapest * (cut[0, u + np.uint64(1)] - cut[0, u])
        if ceiling > best and at < high:
            x, inside, ceiling = price * cut[0, r + 1], left, -np.inf
            for c in range(low, high):
                inside += taken[np.uint64(c)]
                value = inside - x * cut[1, np.uint64(c + 1)]
                if value > ceiling:
                    ceiling = value
                    if value > best:
                        best, rows, columns = value, r + 1, c + 1
    return best, rows, columns
