"""Seeded SMT-LIB formulas that are long or quantified, each with a short answer known by construction."""

import heapq
import itertools
import math
import random
from typing import NamedTuple


class Case(NamedTuple):
    """`answer` is a term that equals the script's assertions."""

    script: str
    answer: str


def _numeral(value):
    return str(value) if value >= 0 else f"(- {-value})"


def _join(operator, operands):
    operands = list(operands)
    return operands[0] if len(operands) == 1 else f"({operator} {' '.join(operands)})"


def _sum(form, constant=0):
    addends = [name if c == 1 else f"(* {_numeral(c)} {name})" for name, c in form.items() if c]
    return _join("+", [*addends, _numeral(constant)] if constant or not addends else addends)


def _added(*scaled):
    total = {}
    for factor, form in scaled:
        for name, c in form.items():
            total[name] = total.get(name, 0) + factor * c
    return total


def _form(rng, names, most=3, size=9):
    chosen = rng.sample(names, rng.randint(1, min(most, len(names))))
    return {name: rng.choice([-1, 1]) * rng.choice([1, rng.randint(1, size)]) for name in chosen}


def _names(prefix, count):
    return [f"{prefix}{index}" for index in range(count)]


def _bound(quantifier, names, body):
    return f"({quantifier} ({' '.join(f'({name} Int)' for name in names)}) {body})"


def _case(names, formula, answer, flags=()):
    lines = [f"(declare-const {name} Int)" for name in names]
    lines += [f"(declare-const {name} Bool)" for name in flags]
    return Case("\n".join([*lines, f"(assert {formula})"]), answer)


def _shuffled(rng, items):
    return rng.sample(list(items), len(items))


def polytope(rng):
    """A polytope's faces are cut in pieces, joined by bound variables that a unimodular map then mixes."""
    names = _names("x", rng.randint(2, 5))
    faces = [(_form(rng, names), rng.randint(5, 10 ** rng.randint(1, 6))) for _ in range(rng.randint(2, 6))]
    links = [rng.randint(1, 2) for _ in faces]
    hidden = _names("h", sum(links))
    mixed = [{name: 1} for name in hidden]
    for _ in hidden:
        first, second = rng.sample(range(len(hidden)), 2)
        mixed[first] = _added((1, mixed[first]), (rng.choice([-2, -1, 1, 2]), mixed[second]))
    rows = []
    for (form, limit), count in zip(faces, links, strict=True):
        for _ in range(count):
            link = _added((1, mixed.pop()), (1, _form(rng, names, 1, 3)))
            rows.append((_added((1, form), (-1, link)), 0))
            form = link
        rows.append((form, limit))
    for (first, a), (second, b) in [rng.sample(rows, 2) for _ in faces]:
        rows.append((_added((1, first), (2, second)), a + 2 * b + rng.randint(0, 9)))
    body = _join("and", [f"(<= {_sum(form)} {limit})" for form, limit in _shuffled(rng, rows)])
    answer = _join("and", [f"(<= {_sum(form)} {limit})" for form, limit in faces])
    return _case(names, _bound("exists", hidden, body), answer)


def tiles(rng):
    """Indices of a loop nest that is tiled up to three times over."""
    sizes = [rng.choice([2, 3, 4, 7, 8, 16, 24, 32, 100, 128]) for _ in range(rng.randint(1, 3))]
    lanes = _names("lane", len(sizes))
    strides = [math.prod(sizes[:index]) for index in range(len(sizes) + 1)]
    index = _sum(dict(zip([*lanes, "tile"], strides, strict=True)))
    ranges = [f"(<= 0 {lane} {size - 1})" for lane, size in zip(lanes, sizes, strict=True)]
    ranges = " ".join([*ranges, "(<= 0 tile)"])
    block, width, hidden = strides[-1], rng.choice([1, 2, 4, 8, 12]), [*lanes, "tile"]
    match rng.randrange(4):
        case 0:
            reached = f"(and {ranges} (< tile (div (+ n {block - 1}) {block})) (< {index} n) (= i {index}))"
            return _case(["i", "n"], _bound("exists", hidden, reached), "(and (<= 0 i) (< i n))")
        case 1:
            safe = f"(=> (and {ranges} (< {index} n)) (<= (+ base (* {width} {index}) {width}) size))"
            answer = f"(or (<= n 0) (<= (+ base (* {width} n)) size))"
            return _case(["n", "base", "size"], _bound("forall", hidden, safe), answer)
        case 2:
            used = rng.randint(1, sizes[0] - 1)
            touched = f"(and {ranges} (< lane0 {used}) (< tile n) (= i (+ base {index})))"
            answer = f"(and (<= base i) (< i (+ base (* {block} n))) (< (mod (- i base) {sizes[0]}) {used}))"
            return _case(["i", "n", "base"], _bound("exists", hidden, touched), answer)
    apart = f"(=> (and {ranges} (< tile n)) (or (< (+ a {index}) b) (>= (+ a {index}) (+ b m))))"
    answer = f"(or (<= n 0) (<= m 0) (<= (+ a (* {block} n)) b) (<= (+ b m) a))"
    return _case(["a", "n", "b", "m"], _bound("forall", hidden, apart), answer)


def coins(rng):
    """The largest amount that two to four kinds of coin cannot pay."""
    count = rng.choice([2, 2, 3, 3, 4])
    values = [2]
    while math.gcd(*values) > 1:
        values = sorted(rng.sample(range(3, rng.choice([20, 60, 200])), count))
    least, pending = {}, [0]
    while pending:
        amount = heapq.heappop(pending)
        if amount % values[0] not in least:
            least[amount % values[0]] = amount
            for value in values[1:]:
                heapq.heappush(pending, amount + value)
    counts = _names("n", count)
    total, signs = _sum(dict(zip(counts, values, strict=True))), " ".join(f"(>= {n} 0)" for n in counts)
    unpaid = [_bound("forall", counts, f"(=> (and {signs}) (distinct {each} {total}))") for each in "pr"]
    formula = f"(and {unpaid[0]} (forall ((r Int)) (=> {unpaid[1]} (<= r p))))"
    return _case(["p"], formula, f"(= p {max(least.values()) - values[0]})")


def _tree(rng, leaves):
    """A nest of ands and ors in which each leaf stands once."""
    if len(leaves) == 1:
        return leaves[0]
    cut = rng.randint(1, len(leaves) - 1)
    return [rng.choice(["and", "or"]), _tree(rng, leaves[:cut]), _tree(rng, leaves[cut:])]


def _written(tree, leaf):
    return _join(tree[0], [_written(part, leaf) for part in tree[1:]]) if type(tree) is list else leaf(tree)


def _comparison(leaf):
    return leaf if isinstance(leaf, str) else f"(<= {_sum(leaf[0])} {_numeral(leaf[1])})"


def _padded(rng, tree, names, rounds):
    """The same function, after case splits and with comparisons that others imply."""

    def noise():
        return _comparison((_form(rng, names), rng.randint(-500, 500)))

    def again(part=tree):
        return _padded(rng, part, names, rounds - 1)

    if rounds > 0 and rng.random() < 0.3:
        split = noise()
        return f"(or (and {split} {again()}) (and {again()} (not {split})))"
    if type(tree) is list:
        return _join(tree[0], _shuffled(rng, [_padded(rng, part, names, rounds) for part in tree[1:]]))
    if rounds <= 0:
        return _comparison(tree)
    if isinstance(tree, str):
        return f"(and {again()} (or {noise()} {again()}))"
    (form, limit), other, share = tree, _form(rng, names, 2), rng.randint(-99, 99)
    rest = _added((1, form), (-1, other))
    match rng.randrange(4):
        case 0:
            return f"(and (or {noise()} {again((form, limit + rng.randint(1, 50)))}) {again()})"
        case 1:
            return f"(or (and {again((other, share))} {again((rest, limit - share))}) {again()})"
        case 2:
            return f"(or (= {_sum(form)} {_numeral(limit)}) {again((form, limit - 1))})"
    return f"(not {again((_added((-3, form)), -3 * limit - rng.randint(1, 3)))})"


def _rule(rng, variables, atoms, flags, rounds):
    names = _names("x", variables)
    leaves = [*[(_form(rng, names), rng.randint(-500, 500)) for _ in range(atoms)], *flags]
    tree = _tree(rng, _shuffled(rng, leaves))
    return _case(names, _padded(rng, tree, names, rounds), _written(tree, _comparison), flags)


def padded(rng):
    """A short rule, some of it Boolean, padded and shuffled."""
    return _rule(rng, rng.randint(2, 6), rng.randint(2, 7), _names("b", rng.randint(0, 3)), rng.randint(2, 3))


def large(rng):
    """The same, over 20 to 40 variables and with thousands of comparisons."""
    return _rule(
        rng, rng.randint(20, 40), rng.randint(6, 16), _names("b", rng.randint(0, 3)), rng.randint(7, 9)
    )


def wide(rng):
    """Thousands of clauses or cubes over 20 to 40 variables, nearly all implied by a few of them."""
    names = _names("x", rng.randint(20, 40))
    core = [
        [(_form(rng, names, 4), rng.randint(1, 500)) for _ in range(rng.randint(1, 2))]
        for _ in range(rng.randint(8, 40))
    ]
    clauses = list(core)
    for _ in range(rng.randint(1000, 2500)):
        ((first, a), *rest), ((second, b), *others) = rng.sample(core, 2)
        times = rng.randint(1, 5)
        clauses.append(
            [(_added((times, first), (1, second)), times * a + b + rng.randint(0, 30)), *rest, *others]
        )
    formula, answer = (
        _join("and", [_join("or", map(_comparison, clause)) for clause in _shuffled(rng, each)])
        for each in (clauses, core)
    )
    return _case(
        names, *[f"(not {term})" for term in (formula, answer)] if rng.random() < 0.5 else (formula, answer)
    )


def periodic(rng):
    """Congruences, hidden behind quantifiers or machine arithmetic."""
    a, b = rng.sample([3, 4, 5, 7, 11, 13, 17, 19], 2)
    word, shift = 2 ** rng.choice([8, 16, 32, 64]), rng.randint(1, 99)
    match rng.randrange(4):
        case 0:
            both = f"(and (= x (+ (* {a} j) {shift % a})) (= (+ x {b}) (+ (* {b} k) {shift % b})))"
            return _case(["x"], _bound("exists", "jk", both), f"(= (mod x {a * b}) {shift % (a * b)})")
        case 1:
            step = f"(= (+ x (* {a * 6} j)) (+ y (* {b * 6} k) {shift}))"
            return _case("xy", _bound("exists", "jk", step), f"(= (mod (- x y) 6) {shift % 6})")
        case 2:
            wrapped = f"(mod (+ (mod x {word}) (mod (+ y {shift}) {word})) {word})"
            signed = f"(let ((w {wrapped})) (ite (< w {word // 2}) w (- w {word})))"
            return _case("xy", f"(>= {signed} 0)", f"(< (mod (+ x y {shift}) {word}) {word // 2})")
    window = f"(and (<= 0 j {b}) (<= 0 i {shift}) (= x (+ y (* {a * 100} k) i j)))"
    return _case("xy", _bound("exists", "ijk", window), f"(<= (mod (- x y) {a * 100}) {shift + b})")


def program(rng):
    """The states after a few assignments with C's division, from a start that is only bounded."""
    bound = rng.randint(-(10**6), 10**6)
    value, steps, lines = bound, rng.randint(2, 7), [f"(>= v0 {_numeral(bound)})"]
    for step in range(steps):
        old, shift, by = f"v{step}", rng.randint(-600_000, 600_000), rng.choice([2, 3, 5, 9, 10])
        moved, value = f"(+ {old} {_numeral(shift)})", value + shift
        if rng.random() < 0.7:
            floor = f"(div {moved} {by})"
            moved = f"(ite (and (< {moved} 0) (distinct (mod {moved} {by}) 0)) (+ {floor} 1) {floor})"
            value = abs(value) // by * (1 if value > 0 else -1)
        lines.append(f"(= v{step + 1} {moved})")
    factor = rng.randint(1, 9)
    lines.append(f"(<= (* {factor} v{steps}) (+ x y))")
    formula = _bound("exists", _names("v", steps + 1), _join("and", _shuffled(rng, lines)))
    return _case("xy", formula, f"(>= (+ x y) {_numeral(factor * value)})")


def unrolled(rng):
    """A loop with a branch, unrolled: each turn adds to one counter or the other."""
    turns, a, b = rng.randint(3, 12), rng.randint(1, 9), rng.randint(1, 9)
    lines = ["(= p0 0)", "(= q0 0)", "(= s0 start)"]
    for old, new in itertools.pairwise(range(turns + 1)):
        left = f"(and (= p{new} (+ p{old} 1)) (= q{new} q{old}) (= s{new} (+ s{old} {a})))"
        right = f"(and (= p{new} p{old}) (= q{new} (+ q{old} 1)) (= s{new} (- s{old} {b})))"
        lines.append(f"(or {left} {right})")
    lines.append(f"(and (= p p{turns}) (= q q{turns}) (= s s{turns}))")
    hidden = [name for prefix in "pqs" for name in _names(prefix, turns + 1)]
    answer = f"(and (>= p 0) (>= q 0) (= (+ p q) {turns}) (= s (+ start (* {a} p) (* (- {b}) q))))"
    return _case(["p", "q", "s", "start"], _bound("exists", hidden, _join("and", lines)), answer)


def staircase(rng):
    """Slanted bounds written row by row, as a table or a decision tree would have them."""
    rows, cuts = rng.randint(12, 60), []
    for sign in (1, -1)[: rng.randint(1, 2)]:
        cuts.append(
            (sign * rng.randint(1, 9), rng.choice([-1, 1]) * rng.randint(1, 9), rng.randint(600, 999))
        )
    steps = []
    for row in range(rows):
        limits = [f"(<= {_sum({'y': 1 if b > 0 else -1})} {(c - a * row) // abs(b)})" for b, a, c in cuts]
        steps.append(f"(and (= x {row}) {' '.join(limits)})")
    slanted = " ".join(_comparison(({"x": a, "y": b}, c)) for b, a, c in cuts)
    return _case("xy", _join("or", _shuffled(rng, steps)), f"(and (>= x 0) (< x {rows}) {slanted})")


def polynomial(rng):
    """Products of bounded variables."""
    side, a, b = rng.choice([20, 100, 1000]), rng.randint(1, 9), rng.randint(1, 9)
    box = f"(<= 0 x) (<= x {side}) (<= 0 y) (<= y {side})"
    limit = rng.randint(side**2 // 8, side**2 // 2)
    match rng.randrange(4):
        case 0:
            formula, answer = (
                f"(<= (* (+ x (* {a} y)) (+ x (* {a} y))) {limit})",
                f"(<= (+ x (* {a} y)) {math.isqrt(limit)})",
            )
        case 1:
            formula, answer = f"(> (* (- x (* {a} y)) (+ (* x x) (* {b} y) 1)) 0)", f"(> x (* {a} y))"
        case 2:
            answer = f"(<= (+ (* x x) (* {a} y y)) {limit})"
            formula = (
                f"(exists ((r Int)) (and (= r (* x x)) (<= (+ r (* {a} y y)) {limit}) (<= r {limit + b})))"
            )
        case _:
            answer = f"(<= (* x y) {limit})"
            formula = f"(forall ((i Int) (j Int)) (=> (and (<= 0 i x) (<= 0 j y)) (<= (* i j) {limit})))"
    return _case("xy", f"(and {box} {formula})", f"(and {box} {answer})")


FAMILIES = {
    family.__name__: family
    for family in (
        polytope,
        tiles,
        coins,
        padded,
        large,
        wide,
        periodic,
        program,
        unrolled,
        staircase,
        polynomial,
    )
}


def draw(family: str, seed: int) -> Case:
    """The family's formula for this seed."""
    return FAMILIES[family](random.Random(f"{family} {seed}"))
