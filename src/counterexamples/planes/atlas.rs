//! The frames in use. Entering a frame costs exact arithmetic for every example, so each is made once.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::frame::Frame;

/// Past this many frames, all are forgotten.
const MAX_FRAMES: usize = 512;

/// A frame, and the one that it was made from, which is kept so that its address names nothing else.
type Entry = (Arc<Frame>, Option<Arc<Frame>>);

/// Frames by what they were made from: features, or another frame and the examples that it could not resolve.
#[derive(Default)]
pub struct Atlas(Mutex<FxHashMap<(usize, Vec<usize>), Entry>>);

impl Atlas {
    /// The frame for these sources, made now unless it is known.
    pub fn get(
        &self,
        parent: Option<&Arc<Frame>>,
        sources: Vec<usize>,
        make: impl FnOnce() -> Frame,
    ) -> Arc<Frame> {
        let mut frames = self.0.lock().expect("making a frame cannot panic");
        if frames.len() == MAX_FRAMES {
            frames.clear();
        }
        let address = parent.map_or(0, |frame| Arc::as_ptr(frame).addr());
        frames.entry((address, sources)).or_insert_with(|| (Arc::new(make()), parent.cloned())).0.clone()
    }
}
