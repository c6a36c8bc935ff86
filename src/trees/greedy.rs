//! A tree grown greedily until its leaves are pure, then pruned to size.

use crate::watch::{Watch, Watched};

/// Bounds the work on labels that make every greedy cut peel off a few points.
const MOST_DEPTH: usize = 96;

/// Sends a point to node `left` if its coordinate `axis` is at most `cut`, else to node `left + 1`.
#[derive(Clone, Default)]
pub struct Node {
    /// The coordinate that is tested.
    pub axis: usize,
    /// The greatest value that goes left.
    pub cut: f64,
    /// Zero in a leaf.
    pub left: usize,
    /// The majority label.
    pub label: bool,
    errors: usize,
}

/// A tree with at most `leaves` leaves, and how many it has. The root is node 0.
///
/// A leaf stays only if it mends more than `least_price` errors.
pub fn fit_tree(
    columns: &[&[f64]],
    labels: &[bool],
    leaves: usize,
    least_price: f64,
    watch: &Watch,
) -> Watched<(Vec<Node>, usize)> {
    let mut nodes = grow(columns, labels, watch)?;
    let (mut low, mut high) = (least_price, least_price + labels.len() as f64);
    for _ in 0..40 {
        watch.poll()?;
        let price = (low + high) / 2.0;
        *(if sizes(&nodes, price)[0] <= leaves { &mut high } else { &mut low }) = price;
    }
    let sizes = sizes(&nodes, high);
    nodes.iter_mut().zip(&sizes).filter(|(_, size)| **size == 1).for_each(|(node, _)| node.left = 0);
    Ok((nodes, sizes[0]))
}

/// The leaves under each node in the pruning that minimises errors plus `price` times leaves.
fn sizes(nodes: &[Node], price: f64) -> Vec<usize> {
    let mut costs: Vec<f64> = nodes.iter().map(|node| node.errors as f64 + price).collect();
    let mut sizes = vec![1; nodes.len()];
    for (index, &Node { left, .. }) in nodes.iter().enumerate().rev() {
        if left > 0 && costs[left] + costs[left + 1] < costs[index] {
            costs[index] = costs[left] + costs[left + 1];
            sizes[index] = sizes[left] + sizes[left + 1];
        }
    }
    sizes
}

/// A point as one axis sees it.
#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    row: u32,
    label: bool,
}

fn grow(columns: &[&[f64]], labels: &[bool], watch: &Watch) -> Watched<Vec<Node>> {
    // Each node owns one range of every axis, sorted by value.
    let mut axes = Vec::new();
    for column in columns {
        watch.poll()?;
        let entries =
            (0..).zip(column.iter().zip(labels)).map(|(row, (&value, &label))| Entry { value, row, label });
        let mut entries: Vec<Entry> = entries.collect();
        entries.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        axes.push(entries);
    }
    let mut nodes = vec![Node::default()];
    let mut goes_left = vec![false; labels.len()];
    let mut open = vec![(0, 0..labels.len(), 0)];
    while let Some((index, range, depth)) = open.pop() {
        watch.poll()?;
        let ones = axes[0][range.clone()].iter().filter(|entry| entry.label).count();
        let (label, errors) = (2 * ones > range.len(), ones.min(range.len() - ones));
        nodes[index] = Node { label, errors, ..Node::default() };
        if errors == 0 || depth == MOST_DEPTH {
            continue;
        }
        let cuts = axes.iter().enumerate();
        let cuts = cuts.filter_map(|(axis, entries)| Some((axis, best_cut(&entries[range.clone()], ones)?)));
        let Some((axis, (below, _))) = cuts.max_by(|(_, a), (_, b)| a.1.total_cmp(&b.1)) else { continue };
        let entries = &axes[axis][range.clone()];
        let (low, high) = (entries[below - 1].value, entries[below].value);
        let cut = Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low);
        entries.iter().enumerate().for_each(|(place, entry)| goes_left[entry.row as usize] = place < below);
        axes.iter_mut().for_each(|entries| partition(&mut entries[range.clone()], &goes_left));
        let (left, middle) = (nodes.len(), range.start + below);
        nodes[index] = Node { axis, cut, left, label, errors };
        nodes.resize(left + 2, Node::default());
        open.extend([(left, range.start..middle, depth + 1), (left + 1, middle..range.end, depth + 1)]);
    }
    Ok(nodes)
}

/// The number of entries below the cut that lowers the Gini impurity most, and a measure of how much.
fn best_cut(entries: &[Entry], ones: usize) -> Option<(usize, f64)> {
    let (count, rate) = (entries.len() as f64, ones as f64 / entries.len() as f64);
    let (mut best, mut surplus) = (None, 0.0);
    for (below, pair) in (1..).zip(entries.windows(2)) {
        surplus += f64::from(u8::from(pair[0].label)) - rate;
        let balance = below as f64 * (count - below as f64);
        if pair[0].value < pair[1].value && best.is_none_or(|(_, gain)| surplus * surplus > gain * balance) {
            best = Some((below, surplus * surplus / balance));
        }
    }
    best
}

/// Moves the entries that go left to the front, keeping both sides in order.
fn partition(entries: &mut [Entry], goes_left: &[bool]) {
    let (mut right, mut kept) = (entries.to_vec(), 0);
    for place in 0..entries.len() {
        let entry = entries[place];
        (entries[kept], right[place - kept]) = (entry, entry);
        kept += usize::from(goes_left[entry.row as usize]);
    }
    let moved = entries.len() - kept;
    entries[kept..].copy_from_slice(&right[..moved]);
}
