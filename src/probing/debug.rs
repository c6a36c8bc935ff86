#![allow(missing_docs)]
thread_local! { static PHASE: std::cell::Cell<&'static str> = const { std::cell::Cell::new("") }; pub static SPENT: std::cell::RefCell<std::collections::BTreeMap<&'static str, usize>> = Default::default(); }
pub fn phase(name: &'static str) {
    PHASE.set(name)
}
pub fn spend(count: usize) {
    SPENT.with_borrow_mut(|spent| *spent.entry(PHASE.get()).or_default() += count)
}
pub fn tune(name: &str, default: f64) -> f64 {
    static V: std::sync::OnceLock<std::collections::BTreeMap<String, String>> = std::sync::OnceLock::new();
    V.get_or_init(|| std::env::vars().collect()).get(name).map_or(default, |v| v.parse().unwrap())
}
