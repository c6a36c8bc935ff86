//! Quantifier-free formulas of integer arithmetic, evaluated exactly at points and over boxes.

mod interval;

pub use interval::Interval;

use crate::exact::Int;
use crate::watch::{Watch, Watched};

/// The index of an input, or the number of inputs plus the index of a gate.
pub type Wire = usize;

/// A constant plus multiples of wires.
pub struct Form {
    /// Each wire with its coefficient.
    pub terms: Vec<(Wire, Int)>,
    /// The constant.
    pub constant: Int,
}

impl Form {
    fn over(&self, values: &[Interval]) -> Interval {
        let mut sum = Interval::point(self.constant.clone());
        for (wire, coefficient) in &self.terms {
            let Interval { low, high } = &values[*wire];
            let (low, high) = if coefficient.is_negative() { (high, low) } else { (low, high) };
            sum.low += coefficient * low;
            sum.high += coefficient * high;
        }
        sum
    }

    /// The wire that adds most to the width of the form's range.
    fn widest(&self, values: &[Interval]) -> Option<Wire> {
        let terms =
            self.terms.iter().max_by_key(|(wire, coefficient)| coefficient.abs() * values[*wire].width());
        terms.map(|&(wire, _)| wire)
    }
}

/// A term or a formula over earlier wires.
pub enum Gate {
    /// A form over a positive divisor, rounded down.
    Quotient(Form, Int),
    /// The product of the wires.
    Product(Vec<Wire>),
    /// The first form where the wire is true, else the second.
    Choice(Wire, Form, Form),
    /// `form >= 0`.
    Nonnegative(Form),
    /// `form == 0`.
    Zero(Form),
    /// The negation.
    Not(Wire),
    /// The conjunction.
    And(Vec<Wire>),
    /// The exclusive or.
    Xor(Wire, Wire),
}

impl Gate {
    /// The wires that the gate reads.
    pub fn operands(&self) -> Vec<Wire> {
        let of = |form: &Form| form.terms.iter().map(|&(wire, _)| wire).collect::<Vec<_>>();
        match self {
            Self::Quotient(form, _) | Self::Nonnegative(form) | Self::Zero(form) => of(form),
            Self::Product(wires) | Self::And(wires) => wires.clone(),
            Self::Choice(wire, then, otherwise) => [vec![*wire], of(then), of(otherwise)].concat(),
            Self::Not(wire) => vec![*wire],
            Self::Xor(left, right) => vec![*left, *right],
        }
    }

    /// An operand that keeps the gate from having one value. Of formulas, that with the least `rank`.
    fn open_operand(&self, values: &[Interval], rank: &[Wire]) -> Option<Wire> {
        let open = |wire: &Wire| values[*wire].low != values[*wire].high;
        match self {
            Self::Quotient(form, _) | Self::Nonnegative(form) | Self::Zero(form) => form.widest(values),
            Self::Product(wires) => wires.iter().copied().max_by_key(|&wire| values[wire].width()),
            Self::Choice(wire, _, _) if open(wire) => Some(*wire),
            Self::Choice(wire, then, _) if values[*wire].surely() => then.widest(values),
            Self::Choice(_, _, otherwise) => otherwise.widest(values),
            Self::Not(wire) => Some(*wire),
            Self::And(wires) => wires.iter().copied().filter(open).min_by_key(|&wire| rank[wire]),
            Self::Xor(left, right) => [*left, *right].into_iter().filter(open).min_by_key(|&wire| rank[wire]),
        }
    }

    fn over(&self, values: &[Interval]) -> Interval {
        match self {
            Self::Quotient(form, divisor) => {
                let Interval { low, high } = form.over(values);
                Interval { low: low.div_euclid(divisor), high: high.div_euclid(divisor) }
            }
            Self::Product(wires) => {
                wires.iter().fold(Interval::point(Int::ONE), |product, &wire| product.times(&values[wire]))
            }
            Self::Choice(wire, then, _) if values[*wire].surely() => then.over(values),
            Self::Choice(wire, _, otherwise) if !values[*wire].maybe() => otherwise.over(values),
            Self::Choice(_, then, otherwise) => then.over(values).hull(otherwise.over(values)),
            Self::Nonnegative(form) => {
                let Interval { low, high } = form.over(values);
                Interval::truth(!low.is_negative(), !high.is_negative())
            }
            Self::Zero(form) => {
                let Interval { low, high } = form.over(values);
                Interval::truth(low.is_zero() && high.is_zero(), !low.is_positive() && !high.is_negative())
            }
            Self::Not(wire) => Interval::truth(!values[*wire].maybe(), !values[*wire].surely()),
            Self::And(wires) => Interval::truth(
                wires.iter().all(|&wire| values[wire].surely()),
                wires.iter().all(|&wire| values[wire].maybe()),
            ),
            Self::Xor(left, right) => {
                let (left, right) = (&values[*left], &values[*right]);
                let known = left.low == left.high && right.low == right.high;
                Interval::truth(known && left != right, !known || left != right)
            }
        }
    }
}

/// What a search of a box came to.
#[derive(Debug, PartialEq, Eq)]
pub enum Search {
    /// A point at which the wire is true.
    Found(Vec<Int>),
    /// The wire is false throughout the box.
    Empty,
    /// The effort ran out.
    Unfinished,
}

/// Gates in an order in which they can be evaluated.
pub struct Circuit(pub Vec<Gate>);

impl Circuit {
    /// Ranges that hold every wire's values over the box. They are exact if it is one point.
    fn over(&self, mut values: Vec<Interval>) -> Vec<Interval> {
        values.reserve(self.0.len());
        for gate in &self.0 {
            values.push(gate.over(&values));
        }
        values
    }

    /// The truth of some wires at a point.
    pub fn truths(&self, point: &[Int], wires: &[Wire]) -> Vec<bool> {
        let values = self.over(point.iter().cloned().map(Interval::point).collect());
        wires.iter().map(|&wire| values[wire].surely()).collect()
    }

    /// From two points at which the wires differ, two near the line between them, one step apart.
    ///
    /// The wires are the same at the first of them as at `near`.
    pub fn crossing(
        &self,
        mut near: Vec<Int>,
        mut far: Vec<Int>,
        wires: &[Wire],
        watch: &Watch,
    ) -> Watched<[Vec<Int>; 2]> {
        let start = self.truths(&near, wires);
        loop {
            watch.poll()?;
            let apart: Vec<usize> = (0..near.len()).filter(|&axis| near[axis] != far[axis]).collect();
            let mut middle = near.clone();
            if apart.iter().any(|&axis| (&near[axis] - &far[axis]).abs() > Int::ONE) {
                apart.iter().for_each(|&axis| middle[axis] = midpoint(&near[axis], &far[axis]));
            } else if apart.len() > 1 {
                apart[..apart.len() / 2].iter().for_each(|&axis| middle[axis] = far[axis].clone());
            } else {
                return Ok([near, far]);
            }
            if self.truths(&middle, wires) == start {
                near = middle;
            } else {
                far = middle;
            }
        }
    }

    /// Halves the box until the wire is known on each part. `effort` counts evaluations of gates.
    pub fn search(&self, sides: Vec<Interval>, wire: Wire, effort: usize, watch: &Watch) -> Watched<Search> {
        let inputs = sides.len();
        // Formulas over the first inputs alone are settled first, which spares splitting the others.
        let mut last_input: Vec<Wire> = (0..inputs).collect();
        for gate in &self.0 {
            last_input.push(gate.operands().into_iter().map(|wire| last_input[wire]).max().unwrap_or(0));
        }
        let mut pending = vec![sides];
        for _ in 0..=effort / (self.0.len() + 1) {
            watch.poll()?;
            let Some(sides) = pending.pop() else { return Ok(Search::Empty) };
            let mut lower = self.over(sides);
            let truth = lower[wire].clone();
            let mut axis = wire;
            while axis >= inputs && truth.low != truth.high {
                axis = self.0[axis - inputs].open_operand(&lower, &last_input).expect("an operand is open");
            }
            lower.truncate(inputs);
            if truth.surely() {
                return Ok(Search::Found(lower.into_iter().map(|side| side.low).collect()));
            }
            if truth.maybe() {
                let mut upper = lower.clone();
                lower[axis].high = midpoint(&lower[axis].low, &lower[axis].high);
                upper[axis].low = &lower[axis].high + &Int::ONE;
                pending.extend([upper, lower]);
            }
        }
        Ok(Search::Unfinished)
    }
}

fn midpoint(first: &Int, second: &Int) -> Int {
    (first + second).div_euclid(&Int::from(2))
}
