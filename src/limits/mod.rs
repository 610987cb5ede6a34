//! Holds a query to its limits: one ledger of memory, the clock, and reports of progress.

mod ledger;
mod list;
mod meter;
mod resident;
mod thresholds;
mod timer;

pub use self::ledger::{Claim, Ledger};
pub use self::list::List;
pub(crate) use self::meter::unlimited;
pub use self::meter::{CostLimit, Meter, Metered, WorkerMeter};
pub(crate) use self::thresholds::Thresholds;
pub(crate) use self::timer::Call;
