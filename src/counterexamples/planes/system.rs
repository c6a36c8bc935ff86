//! The constraints that examples put on one plane, and whether any plane meets them.

use std::sync::Arc;

use super::frame::Frame;
use super::linear::reject;
use super::{Examples, Sides};
use crate::exact::Int;
use crate::exact::elimination::null_space;
use crate::numeric::{add_scaled, dot};
use crate::watch::Watch;

/// Lengths below this, among unit vectors, are left to a better frame.
pub const RESOLUTION: f64 = 1e-10;

/// A made-up example: its row, and the side that it must be on.
pub type Phantom = (Vec<Int>, bool);

/// Constraints `row · plane > 0` in one frame.
pub struct System<'a> {
    pub examples: &'a Examples,
    /// The example behind each row, and its side. Phantoms are numbered after the examples.
    pub sources: Vec<(usize, bool)>,
    pub frame: Arc<Frame>,
    /// Unit rows, one after another.
    pub rows: Vec<f64>,
    phantoms: &'a [Phantom],
    /// A frame that suited similar constraints.
    hint: Option<Arc<Frame>>,
    reframings_left: usize,
}

/// A plane that meets every constraint, and the rows that it is nearest to.
pub struct Separator {
    pub plane: Vec<f64>,
    pub tight: Vec<usize>,
}

enum Outcome {
    Separated(Separator),
    /// A positive combination of these rows is zero, as far as doubles can tell.
    Cancelling(Vec<usize>),
}

impl<'a> System<'a> {
    /// The constraints on planes over the features in `support`.
    pub fn new(
        examples: &'a Examples,
        sides: &Sides,
        phantoms: &'a [Phantom],
        support: &[usize],
        hint: Option<&Arc<Frame>>,
    ) -> Self {
        let mut sources = Vec::with_capacity(sides[0].count() + sides[1].count() + phantoms.len());
        for side in [false, true] {
            sources.extend(sides[usize::from(side)].ones().map(|example| (example, side)));
        }
        sources.extend(phantoms.iter().enumerate().map(|(index, (_, side))| (examples.len() + index, *side)));
        let frame = examples.root_frame(support);
        let mut system = Self {
            examples,
            sources,
            hint: hint.filter(|hint| hint.support() == support && !Arc::ptr_eq(hint, &frame)).cloned(),
            frame: frame.clone(),
            rows: Vec::new(),
            phantoms,
            reframings_left: 4 + (support.len() * examples.scale.feature_bits() / 16).min(60),
        };
        system.enter(frame);
        system
    }

    fn enter(&mut self, frame: Arc<Frame>) {
        let (size, placed) = (frame.size(), frame.placed(&self.examples.rows));
        self.rows.resize(self.sources.len() * size, 0.0);
        for (row, &(source, side)) in self.rows.chunks_exact_mut(size).zip(&self.sources) {
            let sign = if side { 1.0 } else { -1.0 };
            let mut copy = |from: &[f64]| row.iter_mut().zip(from).for_each(|(to, from)| *to = sign * from);
            match source.checked_sub(self.examples.len()) {
                None => copy(&placed[source * size..]),
                Some(phantom) => copy(&frame.place(&self.phantoms[phantom].0)),
            }
        }
        drop(placed);
        self.frame = frame;
    }

    /// The same constraints, back in the frame of the features themselves.
    pub fn at_root(mut self) -> Self {
        let root = self.examples.root_frame(self.frame.support());
        if !Arc::ptr_eq(&root, &self.frame) {
            self.enter(root);
        }
        self
    }

    /// One constraint.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.rows[index * self.frame.size()..][..self.frame.size()]
    }

    /// Moves to a frame that magnifies what these vectors nearly fail to span. `None` if that never helps.
    ///
    /// `rows` are the constraints that call for it.
    pub fn reframe(&mut self, vectors: &[Vec<f64>], rows: &[usize]) -> Option<()> {
        self.reframings_left = self.reframings_left.checked_sub(1)?;
        let size = self.frame.size();
        let image = |axis: usize| {
            let floor = (0..size).map(move |other| if other == axis { RESOLUTION } else { 0.0 });
            vectors.iter().map(move |vector| vector[axis]).chain(floor)
        };
        let adapted = || self.frame.adapted(&self.examples.scale, (0..size).flat_map(image).collect());
        let mut sources: Vec<usize> = rows.iter().map(|&row| self.sources[row].0).collect();
        sources.sort_unstable();
        let frame = if self.phantoms.is_empty() {
            self.examples.atlas.get(Some(&self.frame), sources, adapted)
        } else {
            Arc::new(adapted())
        };
        self.enter(frame);
        Some(())
    }

    /// A plane that meets the constraints, in a frame that resolves it.
    pub fn separate(&mut self) -> Option<Separator> {
        loop {
            match least_distance(&self.rows, self.frame.size()) {
                Outcome::Separated(separator) => return Some(separator),
                Outcome::Cancelling(rows) if self.dependent(&rows) => return None,
                Outcome::Cancelling(rows) => match self.hint.take() {
                    Some(frame) => self.enter(frame),
                    None => self.reframe(
                        &rows.iter().map(|&row| self.row(row).to_vec()).collect::<Vec<_>>(),
                        &rows,
                    )?,
                },
            }
        }
    }

    /// Whether the examples behind these rows are linearly dependent, exactly.
    fn dependent(&self, rows: &[usize]) -> bool {
        let size = self.frame.size();
        rows.len() > size || {
            let exact = rows.iter().map(|&row| {
                let source = self.sources[row].0;
                let phantom = || &self.phantoms[source - self.examples.len()].0;
                self.frame.restrict(self.examples.rows.get(source).unwrap_or_else(phantom))
            });
            null_space(exact.collect::<Vec<_>>(), size, &Watch::never())
                .is_ok_and(|kernel| kernel.len() + rows.len() > size)
        }
    }
}

/// Lawson and Hanson's least-distance programming: the shortest plane with `row · plane >= 1` throughout.
///
/// It fits `(0, 1)` by a non-negative combination of the vectors `(row, 1)`; what is left over gives the plane.
fn least_distance(rows: &[f64], size: usize) -> Outcome {
    let width = size + 1;
    // The chosen rows and their weights; an orthonormal basis of their vectors, and those in that basis.
    let (mut chosen, mut weights) = (Vec::with_capacity(width), Vec::<f64>::with_capacity(width));
    let (mut axes, mut triangle) = (Vec::with_capacity(width * width), vec![0.0; width * width]);
    let (mut residual, mut fitted) = (vec![0.0; width], vec![0.0; width]);
    residual[size] = 1.0;
    for _ in 0..30 * size {
        let (worst, excess) = largest_product(rows, &residual[..size]);
        if rows.is_empty() || -excess > residual[size].max(0.0) / 2.0 {
            residual.truncate(size);
            residual.iter_mut().for_each(|entry| *entry = -*entry);
            return Outcome::Separated(Separator { plane: residual, tight: chosen });
        }
        if chosen.contains(&worst) {
            break;
        }
        chosen.push(worst);
        weights.push(0.0);
        loop {
            for index in axes.len() / width..chosen.len() {
                axes.extend(&rows[chosen[index] * size..][..size]);
                axes.push(1.0);
                let (earlier, vector) = axes.split_at_mut(index * width);
                let along = &mut triangle[index * width..][..width];
                along[index] = reject(vector, earlier, along);
                if along[index] < RESOLUTION / 1e4 {
                    return Outcome::Cancelling(chosen);
                }
            }
            for index in (0..chosen.len()).rev() {
                let later: f64 =
                    (index + 1..chosen.len()).map(|k| triangle[k * width + index] * fitted[k]).sum();
                fitted[index] = (axes[index * width + size] - later) / triangle[index * width + index];
            }
            let blocked = (0..chosen.len()).filter(|&index| fitted[index] <= 0.0).map(|index| {
                (
                    if weights[index] > 0.0 {
                        weights[index] / (weights[index] - fitted[index])
                    } else {
                        0.0
                    },
                    index,
                )
            });
            let Some((step, out)) = blocked.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            weights.iter_mut().for_each(|weight| *weight *= 1.0 - step);
            add_scaled(&mut weights, step, &fitted);
            chosen.remove(out);
            weights.remove(out);
            axes.truncate(out * width);
        }
        weights.copy_from_slice(&fitted[..chosen.len()]);
        residual.fill(0.0);
        residual[size] = 1.0;
        if chosen.len() == width || reject(&mut residual, &axes, &mut fitted) < RESOLUTION {
            break;
        }
    }
    let needed = chosen.iter().zip(&weights).filter(|&(_, &weight)| weight > RESOLUTION / 100.0);
    Outcome::Cancelling(needed.map(|(&row, _)| row).collect())
}

/// The row whose product with `vector` is largest, and that product.
fn largest_product(rows: &[f64], vector: &[f64]) -> (usize, f64) {
    unrolled!(vector.len(), |size| {
        let products = rows.chunks_exact(size).map(|row| dot(row, &vector[..size])).enumerate();
        products.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
    })
}
