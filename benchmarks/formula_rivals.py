"""Z3 and cvc5 as simplifiers. Each yields ever simpler SMT-LIB scripts, so a time limit keeps the last."""

from collections.abc import Iterator

import cvc5
import z3


def _script(terms) -> str:
    solver = z3.Solver()
    solver.add(terms)
    return solver.sexpr()


def _z3(script: str, elimination: str) -> Iterator[str]:
    formula = z3.And(z3.parse_smt2_string(script))
    quantified = "(exists" in formula.sexpr() or "(forall" in formula.sexpr()
    # qe2 answers `true` where there is nothing to eliminate, so it is spared such input.
    for name in [elimination] * quantified + ["simplify", "propagate-ineqs", "ctx-solver-simplify"]:
        formula = z3.Tactic(name)(formula).as_expr()
        yield _script(formula)


def z3_qe(script: str) -> Iterator[str]:
    return _z3(script, "qe")


def z3_qe2(script: str) -> Iterator[str]:
    return _z3(script, "qe2")


def cvc5_qe(script: str) -> Iterator[str]:
    """cvc5 eliminates one block of quantifiers at a time, so it is given them from the inside out."""
    script = _script(z3.parse_smt2_string(script))  # cvc5 would keep each definition as an assertion
    terms = cvc5.TermManager()
    solver = cvc5.Solver(terms)
    solver.setOption("incremental", "true")
    solver.setLogic("NIA" if z3.Probe("is-nia")(_goal(script)) else "LIA")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "formula")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    formula = terms.mkTerm(cvc5.Kind.AND, terms.mkTrue(), terms.mkTrue(), *solver.getAssertions())
    declared = parser.getSymbolManager().getDeclaredTerms()
    header = "".join(f"(declare-const {term} {term.getSort()})" for term in declared)

    def fresh():
        other = cvc5.Solver(terms)
        other.setLogic(solver.getLogic())
        return other

    def eliminated(term):
        if "(exists" not in str(term) and "(forall" not in str(term):
            return term
        if term.getKind() not in (cvc5.Kind.EXISTS, cvc5.Kind.FORALL):
            return terms.mkTerm(term.getOp(), *map(eliminated, term))
        variables = list(term[0])
        constants = [terms.mkConst(variable.getSort()) for variable in variables]
        body = eliminated(term[1].substitute(variables, constants)).substitute(constants, variables)
        return fresh().getQuantifierElimination(terms.mkTerm(term.getKind(), term[0], body))

    formula = eliminated(formula)
    header += "".join(f"(define-fun {op}_total ((a Int) (b Int)) Int ({op} a b))" for op in ("div", "mod"))
    yield f"{header}(assert {formula})"
    yield f"{header}(assert {fresh().simplify(formula)})"


def _goal(script: str):
    goal = z3.Goal()
    goal.add(z3.parse_smt2_string(script))
    return goal


RIVALS = {"qe": z3_qe, "qe2": z3_qe2, "cvc5": cvc5_qe}
