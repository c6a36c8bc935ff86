//! Gaffke's lower confidence limit for the mean of independent non-negative variables.

/// The `level` quantile of the mean of `values` and one zero, under uniformly random weights.
///
/// If every value's expectation is at most `mean`, the limit exceeds `mean` with probability at most
/// `level`. On zeros and ones it is the Clopper-Pearson limit.
pub fn mean_lower_limit(values: &[f64], level: f64) -> f64 {
    let (mut low, mut high) = (0.0, values.iter().copied().fold(0.0, f64::max));
    for _ in 0..40 {
        let mean = (low + high) / 2.0;
        *(if chance_below(values, mean) <= level { &mut low } else { &mut high }) = mean;
    }
    low
}

/// The chance that the randomly weighted mean is at most `mean`.
///
/// The weights are exponential variables, normalised. So the values above and below `mean` are two
/// relays of memoryless stages, and the question is whether the upper relay finishes first.
fn chance_below(values: &[f64], mean: f64) -> f64 {
    let below = values.iter().chain(&[0.0]).filter(|&&value| value < mean);
    let lower_stages: Vec<f64> = below.map(|value| mean - value).collect();
    // The chance that the lower relay is in each stage when the upper one ends its current stage.
    let mut chances = vec![0.0; lower_stages.len()];
    let Some(first) = chances.first_mut() else { return 1.0 };
    *first = 1.0;
    for upper in values.iter().filter(|&&value| value > mean).map(|value| value - mean) {
        let mut carried = 0.0;
        for (chance, lower) in chances.iter_mut().zip(&lower_stages) {
            let (reached, upper_ends) = (*chance + carried, lower / (lower + upper));
            (*chance, carried) = (reached * upper_ends, reached * (1.0 - upper_ends));
        }
    }
    chances.iter().sum()
}
