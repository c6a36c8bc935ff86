//! The observed labels and random permutations of them, side by side.

use rand::{Rng, RngExt};

use crate::watch::{Watch, Watched};

/// One number for each of eight labellings. Loops over these compile to vector instructions.
pub type Lanes = [f32; 8];

/// A bit for each row and labelling. Labelling 0 is the observed one.
pub struct Labellings {
    bits: Vec<u8>,
    /// Each byte's labels, scaled to mean 0 and variance 1.
    scores: Box<[Lanes; 256]>,
    pub rows: usize,
    /// The number of labellings, in eights.
    pub width: usize,
    /// The skewness of one label.
    pub skewness: f64,
}

impl Labellings {
    /// Both labels must occur.
    pub fn new(labels: &[bool], width: usize, rng: &mut impl Rng, watch: &Watch) -> Watched<Self> {
        let (rows, ones) = (labels.len(), labels.iter().filter(|&&label| label).count());
        let mut bits = Vec::with_capacity(rows * width);
        let mut ones_left = vec![[ones as u32; 8]; width];
        for (row, &label) in labels.iter().enumerate() {
            watch.poll()?;
            for lanes in &mut ones_left {
                bits.push(lanes.iter_mut().enumerate().fold(0, |byte, (lane, left)| {
                    let one = rng.random_range(0..(rows - row) as u32) < *left;
                    *left -= u32::from(one);
                    byte | u8::from(one) << lane
                }));
            }
            bits[row * width] = bits[row * width] & !1 | u8::from(label);
        }
        let rate = ones as f64 / rows as f64;
        let deviation = (rate * (1.0 - rate)).sqrt();
        let score = |bit: usize| ((bit as f64 - rate) / deviation) as f32;
        let scores = std::array::from_fn(|byte| std::array::from_fn(|lane| score(byte >> lane & 1)));
        Ok(Self { bits, scores: Box::new(scores), rows, width, skewness: (1.0 - 2.0 * rate) / deviation })
    }

    /// A row's standardised label in every labelling.
    pub fn of(&self, row: usize) -> impl Iterator<Item = &Lanes> {
        self.bits[row * self.width..][..self.width].iter().map(|&byte| &self.scores[usize::from(byte)])
    }
}
