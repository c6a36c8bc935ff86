"""The kernel's exact routines on gmpy2: the rival in benchmarks/kernel.py, and a check in the tests."""

from math import inf, isqrt
from operator import mul, sub

from gmpy2 import divexact, gcd, mpq, mpz


def dot(a, b):
    return sum(map(mul, a, b))


def bareiss_row(row, top, column, previous):
    pivot, left = top[column], row[column]
    return [divexact(pivot * x - left * y, previous) for x, y in zip(row, top, strict=True)]


def determinant(rows):
    rows, previous, sign = [list(map(mpz, row)) for row in rows], mpz(1), 1
    while rows:
        index = next((i for i, row in enumerate(rows) if row[0]), None)
        if index is None:
            return 0
        pivot, *top = rows.pop(index)
        rows = [
            [divexact(pivot * x - left * y, previous) for x, y in zip(row, top, strict=True)]
            for left, *row in rows
        ]
        previous, sign = pivot, -sign if index % 2 else sign
    return sign * previous


def null_space(rows, size=None):
    """A primitive vector orthogonal to the rows for each column without a pivot."""
    if size is None:
        rows, size = [list(map(mpz, row)) for row in rows], len(rows[0])
    previous, pivots, free, vectors = mpz(1), [], [], []
    for column in range(size):
        index = next((i for i, row in enumerate(rows) if row[column]), None)
        if index is None:
            free.append(column)
            continue
        top = rows.pop(index)
        rows = [row[:column] + bareiss_row(row[column:], top[column:], 0, previous) for row in rows]
        pivots.append((column, top))
        previous = top[column]
    for own in free:
        vector = [0] * size
        vector[own] = -previous
        for column, row in reversed(pivots):
            vector[column] = -divexact(dot(row[column + 1 :], vector[column + 1 :]), row[column])
        divisor = gcd(*vector)
        vectors.append(vector if divisor == 1 else [divexact(x, divisor) for x in vector])
    return vectors


def hyperplane_through(points):
    """The normal and offset of the one hyperplane through the points, or None."""
    origin, *others = (list(map(mpz, point)) for point in points)
    normals = null_space([list(map(sub, point, origin)) for point in others], len(origin))
    if len(normals) != 1:
        return None
    normal = normals[0] if next(filter(None, normals[0])) > 0 else [-x for x in normals[0]]
    return normal, dot(normal, origin)


def minimum(system, objective=()):
    """The least objective · x with row · (x, -1) >= 0 for every row, by the lexicographic dual simplex.

    None if there is no such x.
    """
    size = len(system[0]) - 1
    rows = [[mpz(i == j) for j in range(size)] + [mpz(-1), mpz(0)] for i in range(size)]
    for i in (i for i, cost in enumerate(objective) if cost < 0):
        rows[i] = [-x for x in rows[i]]
    costs = [[dot(objective, column) for column in zip(*rows, strict=True)]] if objective else []
    denominator, suspects, boxed = mpz(1), [], set(range(size))
    block = len(system) if len(system) <= 64 else isqrt(len(system))

    def worst(among, direction, point):
        if boxed:
            slacks = [dot(direction, row) for row in among]
            if (least := min(slacks, default=0)) < 0:
                return among[slacks.index(least)]
            among = [row for row, slack in zip(among, slacks, strict=True) if not slack]
        slacks = [dot(point, row) for row in among]
        return among[slacks.index(least)] if (least := min(slacks, default=0)) < 0 else None

    while True:
        vertex = [row[-2] for row in rows], [row[-1] for row in rows] + [-denominator]
        if (entering := worst(suspects, *vertex)) is None:
            found = (worst(system[i : i + block], *vertex) for i in range(0, len(system), block))
            found = list(filter(None, found))
            if not found:
                return 0 if not costs else -inf if costs[0][-2] else mpq(costs[0][-1], denominator)
            suspects += found if block < len(system) else []
            entering = worst(found, *vertex)
        top = [dot(column, entering) for column in zip(*rows, strict=True)]
        top[-1] -= entering[-1] * denominator
        mending = [j for j in range(size) if top[j] > 0]
        if not mending:
            return None
        for i, row in enumerate(costs + rows, -len(costs)):
            ratios = [mpq(row[j], top[j]) for j in mending]
            least = max(ratios) if objective and i >= 0 and objective[i] < 0 else min(ratios)
            mending = [j for j, ratio in zip(mending, ratios, strict=True) if ratio == least]
            if len(mending) == 1:
                break
        column = mending[0]
        for row in costs + rows:
            kept = row[column]
            row[:] = bareiss_row(row, top, column, denominator)
            row[column] = kept
        denominator = top[column]
        boxed.discard(column)


def minimize_linear(objective, normals, bounds):
    system = [[*map(mpz, normal), mpz(bound)] for normal, bound in zip(normals, bounds, strict=True)]
    return minimum(system, list(map(mpz, objective)))


def is_separable(points, labels):
    one = mpz(1)
    system = [
        [*map(mpz, point), -one, one] if label else [*(-mpz(x) for x in point), one, one]
        for point, label in zip(points, labels, strict=True)
    ]
    return minimum(system) is not None


def reduce_lattice(rows):
    """De Weger's integral LLL with Lovász's constant 0.98, for independent rows."""
    rows, volumes, links = [list(map(mpz, row)) for row in rows], [mpz(1)], []

    def shorten(k, j):
        volume = volumes[j + 1]
        if 2 * abs(links[k][j]) > volume:
            factor = (links[k][j] + volume // 2) // volume
            rows[k] = [x - factor * y for x, y in zip(rows[k], rows[j], strict=True)]
            links[k][:j] = [x - factor * y for x, y in zip(links[k], links[j], strict=False)]
            links[k][j] -= factor * volume

    k = 0
    while k < len(rows):
        if k == len(links):
            links.append(own := [])
            for j in range(k + 1):
                minor = dot(rows[k], rows[j])
                for i in range(j):
                    minor = divexact(volumes[i + 1] * minor - own[i] * links[j][i], volumes[i])
                (own if j < k else volumes).append(minor)
        if k:
            shorten(k, k - 1)
            link, (before, between, after) = links[k][k - 1], volumes[k - 1 : k + 2]
            product = before * after + link * link
            if 50 * product < 49 * between * between:
                volumes[k] = volume = divexact(product, between)
                rows[k - 1], rows[k] = rows[k], rows[k - 1]
                links[k - 1], links[k] = links[k][:-1], [*links[k - 1], link]
                for row in links[k + 1 :]:
                    upper = divexact(after * row[k - 1] - link * row[k], between)
                    row[k - 1], row[k] = divexact(volume * row[k] + link * upper, after), upper
                k -= 1
                continue
            for j in reversed(range(k - 1)):
                shorten(k, j)
        k += 1
    return rows
