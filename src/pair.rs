//! Most things come in twos: one for the node features X, and one for the adjacency A.

/// One value for the node features X and one for the adjacency A.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair<T> {
    /// For X.
    pub x: T,
    /// For A.
    pub adj: T,
}

impl<T: Copy> Pair<T> {
    /// The same value for both.
    pub fn both(value: T) -> Self {
        Self { x: value, adj: value }
    }
}

impl<T> Pair<T> {
    #[inline(always)]
    pub(crate) fn from_fn(mut f: impl FnMut(Side) -> T) -> Self {
        Self { x: f(Side::X), adj: f(Side::Adj) }
    }

    pub(crate) fn map<U>(self, mut f: impl FnMut(T) -> U) -> Pair<U> {
        Pair { x: f(self.x), adj: f(self.adj) }
    }
}

/// X or A.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    X = 0,
    Adj = 1,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::X, Self::Adj];
}

/// Runs the block with `side` bound to each part that a shape has. Where code is cheap it is
/// compiled once for each, which turns every index by side into a fixed address.
macro_rules! for_sides {
    ($side:ident in $shape:expr => $body:block) => {
        #[cfg(target_os = "none")]
        for $side in $shape.sides() $body
        #[cfg(not(target_os = "none"))]
        {
            let $side = $crate::pair::Side::X;
            if $shape.has($side) $body
            let $side = $crate::pair::Side::Adj;
            if $shape.has($side) $body
        }
    };
}
pub(crate) use for_sides;

impl<T> core::ops::Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::X { &self.x } else { &self.adj }
    }
}

impl<T> core::ops::IndexMut<Side> for Pair<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::X { &mut self.x } else { &mut self.adj }
    }
}

impl<'a, T> Pair<&'a mut [T]> {
    /// A read-only view.
    pub fn view(&self) -> Pair<&[T]> {
        Pair { x: self.x, adj: self.adj }
    }

    /// A shorter borrow of the same buffers.
    pub fn reborrow(&mut self) -> Pair<&mut [T]> {
        Pair { x: self.x, adj: self.adj }
    }

    /// A plain vector state, with no adjacency.
    pub fn vectors(x: &'a mut [T]) -> Self {
        Pair { x, adj: &mut [] }
    }
}
