//! Trait implementations that several types would otherwise spell out alike.

/// Displays an enum by the name that serde gives it, so that text and JSON cannot disagree.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

/// Gives `+=` and `.sum()` to a `Copy` type that has `+`, and whose default is its zero.
macro_rules! sum_by_adding {
    ($($name:ty),*) => {$(
        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl std::iter::Sum for $name {
            fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
                all.fold(Self::default(), std::ops::Add::add)
            }
        }
    )*};
}
