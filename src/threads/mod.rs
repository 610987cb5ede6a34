//! The one executor, which every store is handed: the calling thread, and with the feature
//! `parallel` a pool that it leads.

mod executor;
mod pool;
mod queue;

pub use self::executor::Executor;
pub(crate) use self::executor::Workers;
pub(crate) use self::pool::{Pool, collect};
