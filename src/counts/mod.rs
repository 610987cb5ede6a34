//! The numbers that a query reports. Errors and the meter hold them too, so they import nothing.

mod layers;
mod statistics;

pub use self::layers::Layers;
pub use self::statistics::Statistics;
