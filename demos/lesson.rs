//! What every demo shares.
