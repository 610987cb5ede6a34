//! What the pipeline asks of the place that keeps its layers, and such a place that lasts for one query.

use std::fmt::Debug;
use std::sync::Arc;

use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::store::sorted::blocks::{BlockWriter, Scratch};
use crate::store::sorted::runs::{RecordFormat, Run};

pub(crate) type LayerVisitor<'a, F> = dyn FnMut(&Run<F>, &mut Meter<'_>) -> Result<(), Stop> + 'a;

/// Keeps the layers of one search. An empty layer is the last. The defaults are for a home that no
/// earlier query has used, and no later one will.
pub(crate) trait Home<F: RecordFormat>: Debug + Send + Sync {
    fn scratch(&self) -> Arc<dyn Scratch>;

    /// Is shown the bytes that stand for the starts, a few at a time, before any layer is added.
    fn note_starts(&mut self, _bytes: &[u8]) {}

    /// Fails if the layers of earlier queries came from other starts than those noted, or from another type
    /// of state than the `witness` has seen.
    fn check_starts(&mut self, _witness: &F::Witness) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether an earlier query has stored the next layer.
    fn has_next_layer(&self) -> bool {
        false
    }

    /// Moves on to the next layer, which an earlier query has stored.
    fn load_layer(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// The error for stored layers that the moves do not give.
    fn made_by_other_rules(&self) -> Stop {
        Stop::NO_PARENT
    }

    /// Where `count` workers write the next layer.
    fn writers(&mut self, count: usize, buffer_bytes: usize) -> Vec<&mut dyn BlockWriter>;

    /// Moves on to `layer`, whose blocks went to the [`writers`](Self::writers).
    fn add_layer(&mut self, layer: Run<F>) -> Result<(), Stop>;

    /// The layer before the newest, and the newest.
    fn last_layers(&self) -> &[Arc<Run<F>>; 2];

    /// Shows `visit` each layer before the newest. Under `frontier_only` they have no segments.
    fn earlier_layers(
        &mut self,
        order: Order,
        meter: &mut Meter<'_>,
        visit: &mut LayerVisitor<'_, F>,
    ) -> Result<(), Stop>;

    /// Makes every whole layer outlast the query.
    fn commit(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    OldestFirst,
    NewestFirst,
}

/// Keeps the layers in scratch volumes, which lie in memory or in a folder's temporary files.
#[derive(Debug)]
pub(crate) struct Transient<F: RecordFormat> {
    scratch: Arc<dyn Scratch>,
    /// The layers before the newest, if paths are wanted.
    earlier: Option<(Vec<Arc<Run<F>>>, Claim)>,
    last: [Arc<Run<F>>; 2],
    outputs: Vec<Box<dyn BlockWriter>>,
}

impl<F: RecordFormat> Transient<F> {
    pub(crate) fn new(scratch: Arc<dyn Scratch>, keeps_layers: bool, ledger: &Arc<Ledger>) -> Self {
        Self {
            scratch,
            earlier: keeps_layers.then(|| (Vec::new(), ledger.empty())),
            last: [(); 2].map(|()| Arc::new(Run::of_size(0))),
            outputs: Vec::new(),
        }
    }
}

impl<F: RecordFormat> Home<F> for Transient<F> {
    fn scratch(&self) -> Arc<dyn Scratch> {
        Arc::clone(&self.scratch)
    }

    fn writers(&mut self, count: usize, buffer_bytes: usize) -> Vec<&mut dyn BlockWriter> {
        self.outputs.resize_with(count, || Arc::clone(&self.scratch).writer(buffer_bytes));
        self.outputs.iter_mut().map(|output| &mut **output as _).collect()
    }

    fn add_layer(&mut self, layer: Run<F>) -> Result<(), Stop> {
        if let Some((earlier, claim)) = self.earlier.as_mut().filter(|_| self.last[1].states > 0) {
            claim.push(earlier, Arc::clone(&self.last[1]))?;
        }
        self.last.swap(0, 1);
        self.last[1] = Arc::new(layer);
        Ok(())
    }

    fn last_layers(&self) -> &[Arc<Run<F>>; 2] {
        &self.last
    }

    fn earlier_layers(
        &mut self,
        order: Order,
        meter: &mut Meter<'_>,
        visit: &mut LayerVisitor<'_, F>,
    ) -> Result<(), Stop> {
        let mut layers = self.earlier.iter().flat_map(|(layers, _)| layers);
        match order {
            Order::OldestFirst => layers.try_for_each(|layer| visit(layer, meter)),
            Order::NewestFirst => layers.rev().try_for_each(|layer| visit(layer, meter)),
        }
    }
}
