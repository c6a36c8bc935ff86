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
