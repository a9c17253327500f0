use std::fmt; // This comment belongs to the import.
/// A shelf.
#[derive(Debug)]
pub(crate) struct Shelf<T>(Vec<T>);

enum Size {
    Small,
}

static mut COUNT: u8 = 0;

pub trait Store {
    fn größe(&self) -> Size;
}

impl<T> Store for crate::Shelf<T> {
    fn größe(&self) -> Size {
        Size::Small
    }
}

mod limits {
    pub const unsafe fn most() {}
}

macro_rules! twice {
    () => {};
}

cfg_rt! {
    /// Runs.
    #[inline]
    pub fn run() {
    }
    impl<T> Shelf<T> {
        fn clear() {}
    }
}
