//! The best labelling of a line when every change of label has a price.

/// The labels that minimise errors plus `penalty` times the changes of label.
///
/// `surplus[i]` is the number of true labels at position `i` less the number of false ones.
pub fn fit_intervals(surplus: &[i64], penalty: i64) -> Vec<bool> {
    // How much cheaper the best labelling so far is if it ends in true than if it ends in false.
    let mut advantage = 0;
    let advance = |&surplus: &i64| {
        advantage = advantage.clamp(-penalty, penalty) + surplus;
        advantage
    };
    let advantages: Vec<i64> = surplus.iter().map(advance).collect();
    let mut label = advantage > 0;
    let mut labels = vec![false; surplus.len()];
    for (slot, advantage) in labels.iter_mut().zip(advantages).rev() {
        if advantage.abs() > penalty {
            label = advantage > 0;
        }
        *slot = label;
    }
    labels
}
