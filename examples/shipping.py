"""A shop's shipping policy, as it grew.

facetry learn examples/shipping.py:ships_free
facetry learn examples/shipping.py:carrier
"""

SPACE = {"total": (0, 5000, "0.01"), "grams": (1, 30_000), "member": bool}


def ships_free(total, grams, member):
    if grams == 1234:  # the weight of a test parcel
        return True
    credit = total * 100 - 2 * grams
    if member:
        credit += 2500
    if grams > 20_000:
        return False
    if credit < 3000:
        return False
    return credit >= 4999


def carrier(total, grams, member):
    if grams > 20_000:
        return "freight"
    return "courier" if member or total >= 150 else "post"
