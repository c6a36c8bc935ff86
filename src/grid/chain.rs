//! Sequences of ever finer grids.

/// Grid `n` of a chain is the cube after its first `n` cuts. A cut halves every cell along one axis.
pub struct Chain {
    /// The chain starts with `lead` cuts of the first axis, then takes the axes in turn.
    pub axes: Vec<usize>,
    pub lead: usize,
}

/// Points in an order that keeps every cell of every grid of a chain together.
pub struct Sorted {
    /// The side taken at each cut, from the top bit down, above the number of the row.
    keys: Vec<u64>,
    pub cuts: usize,
}

impl Chain {
    /// The position in `axes` of the axis that a cut halves.
    fn turn(&self, cut: usize) -> usize {
        (cut + 1).saturating_sub(self.lead) % self.axes.len()
    }

    /// Sorts the first `rows` points, moved cyclically by `shift(position of the axis)`.
    pub fn sort(&self, columns: &[&[u64]], rows: usize, shift: impl Fn(usize) -> u64) -> Sorted {
        let row_bits = rows.next_power_of_two().ilog2() as usize;
        // Uniform points part after 2 * row_bits cuts. Clustered ones need more.
        let cuts = (2 * row_bits + 8).min(63 - row_bits);
        let mut keys: Vec<u64> = (0..rows as u64).collect();
        for (position, &axis) in self.axes.iter().enumerate().take(cuts) {
            let places: Vec<usize> = (0..cuts).filter(|&cut| self.turn(cut) == position).collect();
            let shift = shift(position);
            for (byte, places) in places.chunks(8).enumerate() {
                let spread = spread_table(places);
                for (key, coordinate) in keys.iter_mut().zip(columns[axis]) {
                    *key |= spread[usize::from((coordinate.wrapping_add(shift) >> (56 - 8 * byte)) as u8)];
                }
            }
        }
        keys.sort_unstable();
        Sorted { keys, cuts }
    }
}

/// Sends the bits of a byte to the given places of a key, both counted from the top.
fn spread_table(places: &[usize]) -> [u64; 256] {
    let mut table = [0; 256];
    for bit in 0..8 {
        let moved = places.get(7 - bit).map_or(0, |place| 1 << (63 - place));
        for lower in 0..1 << bit {
            table[1 << bit | lower] = table[lower] | moved;
        }
    }
    table
}

impl Sorted {
    /// Each row in order, with the finest grid in which it shares a cell with the next row.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        self.keys.iter().enumerate().map(|(index, key)| {
            let shared = self.keys.get(index + 1).map(|next| (key ^ next).leading_zeros() as usize);
            ((key & u64::MAX >> self.cuts) as usize, shared.map(|shared| shared.min(self.cuts)))
        })
    }
}
