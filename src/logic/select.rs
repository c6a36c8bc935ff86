//! Chooses few atoms that still tell every two rows of different labels apart.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::{Bits, Table};
use crate::watch::{Watch, Watched};

/// Atoms, rising, of which none can be dropped without a conflict.
pub fn few_atoms(table: &Table, costs: &[f64], watch: &Watch) -> Watched<Vec<usize>> {
    let thinned = drop_spare(table, (0..costs.len()).collect(), costs, watch)?;
    if thinned.len() == costs.len() {
        return Ok(thinned);
    }
    let grown = drop_spare(table, grow(table, costs, watch)?, costs, watch)?;
    let price = |atoms: &[usize]| (atoms.len(), atoms.iter().map(|&atom| costs[atom]).sum::<f64>());
    Ok(if price(&grown) < price(&thinned) { grown } else { thinned })
}

/// Drops atoms, dearest first. Rows are compared by hash: a collision can only keep an atom.
fn drop_spare(table: &Table, mut atoms: Vec<usize>, costs: &[f64], watch: &Watch) -> Watched<Vec<usize>> {
    let keys: Vec<u64> = Pcg64Mcg::seed_from_u64(0).random_iter().take(costs.len()).collect();
    let toggle = |hashes: &mut [u64], atom: usize| {
        table.columns[atom].ones().for_each(|row| hashes[row] ^= keys[atom])
    };
    let mut hashes = vec![0; table.rows()];
    atoms.iter().for_each(|&atom| toggle(&mut hashes, atom));
    atoms.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
    let (negatives, mut positives, mut kept) =
        (table.labels.equal_to(false), FxHashSet::default(), Vec::new());
    for atom in atoms {
        watch.poll()?;
        toggle(&mut hashes, atom);
        positives.clear();
        positives.extend(table.labels.ones().map(|row| hashes[row]));
        if negatives.ones().any(|row| positives.contains(&hashes[row])) {
            toggle(&mut hashes, atom);
            kept.push(atom);
        }
    }
    kept.sort_unstable();
    Ok(kept)
}

/// Adds the atom that leaves the labels least uncertain, until no conflict is left.
fn grow(table: &Table, costs: &[f64], watch: &Watch) -> Watched<Vec<usize>> {
    let mixed = |rows: &Bits| (1..rows.count()).contains(&rows.count_shared(&table.labels));
    let mut groups: Vec<Bits> = [Bits::filled(table.rows(), true)].into_iter().filter(mixed).collect();
    let mut atoms = Vec::new();
    while !groups.is_empty() {
        let sides: Vec<_> =
            groups.iter().map(|rows| [rows & &table.labels, !table.labels.clone() & rows]).collect();
        let mut best = None;
        for (atom, column) in table.columns.iter().enumerate() {
            watch.poll()?;
            let (mut doubt, mut splits) = (0.0, false);
            for side in &sides {
                let [positive, negative] =
                    side.each_ref().map(|rows| (rows.count_shared(column), rows.count()));
                let (held, rest) =
                    ([positive.0, negative.0], [positive.1 - positive.0, negative.1 - negative.0]);
                splits |= held != [0, 0] && rest != [0, 0];
                doubt += ((held[0] * held[1]) as f64).sqrt() + ((rest[0] * rest[1]) as f64).sqrt();
            }
            if splits && best.is_none_or(|(score, _)| (doubt, costs[atom]) < score) {
                best = Some(((doubt, costs[atom]), atom));
            }
        }
        let Some((_, atom)) = best else { break };
        let column = &table.columns[atom];
        groups =
            groups.iter().flat_map(|rows| [rows & column, !column.clone() & rows]).filter(mixed).collect();
        atoms.push(atom);
    }
    Ok(atoms)
}
