//! And/or/xor trees over numbered atoms, with negation only at the leaves.

use std::ops::Not;

use super::Bits;

/// How a node joins its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Gate {
    /// All hold.
    And,
    /// At least one holds.
    Or,
    /// An odd number hold.
    Xor,
}

impl Gate {
    /// The gate's value on no operands.
    pub fn neutral(self) -> bool {
        self == Self::And
    }

    /// Folds one more operand into `total`, row by row.
    pub fn fold(self, total: &mut Bits, operand: &Bits) {
        match self {
            Self::And => *total &= operand,
            Self::Or => *total |= operand,
            Self::Xor => *total ^= operand,
        }
    }
}

/// A Boolean function of atoms.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Formula {
    /// True or false everywhere.
    Constant(bool),
    /// Holds where the atom with this index has this sign.
    Literal(usize, bool),
    /// Two or more operands; build it with [`Formula::join`].
    Node(Gate, Vec<Formula>),
}

impl Formula {
    /// Holds where this atom does.
    pub fn atom(index: usize) -> Self {
        Self::Literal(index, true)
    }

    /// Joins operands, folding constants away and flattening nodes of the same gate.
    pub fn join(gate: Gate, operands: impl IntoIterator<Item = Self>) -> Self {
        let (mut kept, mut flipped) = (Vec::new(), false);
        for operand in operands {
            match operand {
                Self::Constant(value) if gate == Gate::Xor => flipped ^= value,
                Self::Constant(value) if value == gate.neutral() => {}
                Self::Constant(value) => return Self::Constant(value),
                Self::Node(inner, parts) if inner == gate => kept.extend(parts),
                other => kept.push(other),
            }
        }
        let joined = match kept.len() {
            0 => Self::Constant(gate.neutral()),
            1 => kept.remove(0),
            _ => Self::Node(gate, kept),
        };
        if flipped { !joined } else { joined }
    }

    /// The value at each of `rows` points, given each atom's signs there.
    pub fn evaluate(&self, columns: &[Bits], rows: usize) -> Bits {
        match self {
            Self::Constant(value) => Bits::filled(rows, *value),
            Self::Literal(atom, sign) => columns[*atom].equal_to(*sign),
            Self::Node(gate, operands) => {
                let mut total = Bits::filled(rows, gate.neutral());
                operands.iter().for_each(|operand| gate.fold(&mut total, &operand.evaluate(columns, rows)));
                total
            }
        }
    }

    /// The value at one point, given its signs.
    pub fn holds(&self, signs: &Bits) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Literal(atom, sign) => signs.get(*atom) == *sign,
            Self::Node(Gate::And, operands) => operands.iter().all(|operand| operand.holds(signs)),
            Self::Node(Gate::Or, operands) => operands.iter().any(|operand| operand.holds(signs)),
            Self::Node(Gate::Xor, operands) => {
                operands.iter().fold(false, |odd, operand| odd ^ operand.holds(signs))
            }
        }
    }

    /// Sets the bits of some atoms whose signs alone give the formula its value at this point.
    pub fn mark_reason(&self, signs: &Bits, reason: &mut Bits) {
        match self {
            Self::Constant(_) => {}
            Self::Literal(atom, _) => reason.set(*atom, true),
            Self::Node(gate, operands) => {
                let settles = |operand: &&Self| *gate != Gate::Xor && operand.holds(signs) != gate.neutral();
                match operands.iter().find(settles) {
                    Some(operand) => operand.mark_reason(signs, reason),
                    None => operands.iter().for_each(|operand| operand.mark_reason(signs, reason)),
                }
            }
        }
    }

    /// How many literals are written.
    pub fn leaves(&self) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Literal(..) => 1,
            Self::Node(_, operands) => operands.iter().map(Self::leaves).sum(),
        }
    }

    /// The atoms used, rising.
    pub fn atoms(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Literal(atom, _) => vec![*atom],
            Self::Node(_, operands) => {
                let mut atoms: Vec<usize> = operands.iter().flat_map(Self::atoms).collect();
                atoms.sort_unstable();
                atoms.dedup();
                atoms
            }
        }
    }

    /// Puts a formula in the place of each atom.
    pub fn substitute(&self, image: &impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::Literal(atom, sign) => image(*atom).equal_to(*sign),
            Self::Node(gate, operands) => {
                Self::join(*gate, operands.iter().map(|operand| operand.substitute(image)))
            }
        }
    }

    /// Puts the lighter operands of each gate first, given each atom's weight. Returns the whole's weight.
    pub fn sort(&mut self, weight: &impl Fn(usize) -> usize) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Literal(atom, _) => weight(*atom),
            Self::Node(_, operands) => {
                let mut weighed: Vec<_> =
                    operands.drain(..).map(|mut operand| (operand.sort(weight), operand)).collect();
                weighed.sort_by_key(|&(weight, _)| weight);
                let (weights, sorted): (Vec<usize>, _) = weighed.into_iter().unzip();
                *operands = sorted;
                weights.iter().sum()
            }
        }
    }

    /// Holds where this formula has `value`.
    pub fn equal_to(self, value: bool) -> Self {
        if value { self } else { !self }
    }
}

impl Not for Formula {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Literal(atom, sign) => Self::Literal(atom, !sign),
            Self::Node(Gate::And, operands) => {
                Self::Node(Gate::Or, operands.into_iter().map(Not::not).collect())
            }
            Self::Node(Gate::Or, operands) => {
                Self::Node(Gate::And, operands.into_iter().map(Not::not).collect())
            }
            Self::Node(Gate::Xor, mut operands) => {
                let first = operands.remove(0);
                operands.insert(0, !first);
                Self::Node(Gate::Xor, operands)
            }
        }
    }
}
