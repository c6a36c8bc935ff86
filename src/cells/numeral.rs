//! Numbers as people and spreadsheets write them, read exactly.

use std::io::Write;

use smallvec::SmallVec;

use crate::exact::Int;

/// A double holds anything below this power of ten.
const MAX_MAGNITUDE: i32 = 308;
/// No double needs more digits after the mark.
const MAX_PLACES: i32 = 400;
const MINUS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// How one column writes its numbers.
#[derive(Debug, Clone)]
pub struct Notation {
    /// Whether the decimal mark is a comma, so that points group thousands; else the reverse.
    pub comma: bool,
    /// A currency sign or unit that may stand before or after the digits.
    pub unit: String,
}

/// The number `±digits × 10^exponent`.
#[derive(Debug, Clone)]
pub struct Numeral {
    negative: bool,
    /// In ASCII, with no zero at either end.
    digits: SmallVec<[u8; 32]>,
    exponent: i32,
}

impl Notation {
    /// The number in a cell, if that is all it holds.
    pub fn read(&self, cell: &str) -> Option<Numeral> {
        let (outer, text) = split_sign(cell.trim());
        let bare = text.strip_prefix(&self.unit).or_else(|| text.strip_suffix(&self.unit)).unwrap_or(text);
        let (inner, text) = if bare.len() < text.len() { split_sign(bare.trim()) } else { (false, text) };
        let (text, exponent) = match text.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], text[at + 1..].parse::<i16>().ok()?),
            None => (text, 0),
        };
        let (mark, group) = if self.comma { (',', '.') } else { ('.', ',') };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let readable = (is_digits(whole) || is_grouped(whole, group)) && is_digits(fraction);
        if !readable || whole.len() + fraction.len() == 0 || text.len() > 1000 || outer && inner {
            return None;
        }
        let digits = whole.bytes().filter(u8::is_ascii_digit).chain(fraction.bytes());
        let mut numeral = Numeral {
            negative: outer || inner,
            digits: digits.skip_while(|&digit| digit == b'0').collect(),
            exponent: i32::from(exponent) - fraction.len() as i32,
        };
        while numeral.digits.last() == Some(&b'0') {
            numeral.digits.pop();
            numeral.exponent += 1;
        }
        if numeral.digits.is_empty() {
            (numeral.negative, numeral.exponent) = (false, 0);
        }
        let magnitude = numeral.digits.len() as i32 + numeral.exponent;
        (magnitude <= MAX_MAGNITUDE && numeral.places() <= MAX_PLACES).then_some(numeral)
    }
}

/// Accountants put a negative number in brackets, and some ledgers put the minus last.
fn split_sign(text: &str) -> (bool, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    match text.strip_prefix(MINUS).or_else(|| text.strip_suffix('-')).or_else(bracketed) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_grouped(whole: &str, group: char) -> bool {
    let mut parts = whole.split(|sign| sign == group || GAPS.contains(&sign));
    let leads = |first: &str| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    parts.next().is_some_and(leads) && parts.all(|part| part.len() == 3 && is_digits(part))
}

fn whole_number(digits: impl Iterator<Item = u8>) -> Int {
    const WORD: i64 = 10i64.pow(18);
    let (mut total, mut word, mut scale) = (Int::default(), 0, 1);
    for digit in digits {
        if scale == WORD {
            (total, word, scale) = (total * Int::from(scale) + Int::from(word), 0, 1);
        }
        (word, scale) = (10 * word + i64::from(digit - b'0'), 10 * scale);
    }
    total * Int::from(scale) + Int::from(word)
}

impl Numeral {
    /// How many digits it needs after the decimal mark.
    pub fn places(&self) -> i32 {
        (-self.exponent).max(0)
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        let size = if self.digits.len() <= 15 && (-15..=0).contains(&self.exponent) {
            // Both operands are exact, so the quotient is rounded once.
            let whole = self.digits.iter().fold(0, |total, digit| 10 * total + i64::from(digit - b'0'));
            whole as f64 / 10i64.pow(self.exponent.unsigned_abs()) as f64
        } else {
            let mut text = self.digits.to_vec();
            write!(text, "e{}", self.exponent).expect("a vector takes any bytes");
            String::from_utf8_lossy(&text).parse().expect("digits and an exponent are a float")
        };
        if self.negative { -size } else { size }
    }

    /// The number as a count of `10^-places`, rounded down.
    pub fn units(&self, places: i32) -> Int {
        let shift = self.exponent + places;
        let kept = (self.digits.len() as i32 + shift).max(0) as usize;
        let size = whole_number(self.digits.iter().copied().chain(std::iter::repeat(b'0')).take(kept));
        if self.negative { -size - Int::from(i64::from(shift < 0)) } else { size }
    }
}
