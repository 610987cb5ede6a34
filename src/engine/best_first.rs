//! A* (Hart, Nilsson and Raphael, 1968): breadth-first search in layers of equal estimate, which is the cost
//! so far plus the lower bound. With a bound of 0 it is Dijkstra's algorithm.
//!
//! Some node of a cheapest path is always open at its least cost, so no layer passes that path's cost. The
//! first goal to be closed is therefore a cheapest one, and lies in the layer of its own cost.
//!
//! While the nodes fit in cache, each move is relaxed as it comes. After that the moves of a round wait in a
//! batch. Both ways relax the same moves in the same order, so every store gives the same path.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};

use super::rounds::{self, Closed, Rounds};
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::raw;
use crate::space::{Cost, CostOf, HeapSize, KeyOf, MoveCost, Moves, Quota, Sizer, Symmetry};
use crate::store::{Batch, Candidate, Directory, Found, Nodes, Position, Start, Way, is_cheap};

/// A layer is sorted if it has at least `LEAST_SORTED` nodes, and one for every `SORTED_ONE_IN` that have been
/// expanded. The order of a smaller one can save little.
const LEAST_SORTED: usize = 32;
const SORTED_ONE_IN: u64 = 4;

/// The nodes of a search over the moves `M`.
pub(super) type NodesFor<M, D> = Nodes<<M as Moves>::State, KeyOf<M>, D>;

/// Its methods take the nodes as a parameter of their own, which spares the hot loops a pointer to follow.
pub(super) struct BestFirst<'a, M: Moves, B> {
    pub(super) moves: &'a M,
    lower_bound: B,
    sizer: Sizer<M::State>,
    /// `None` if no limit is set.
    max_cost: Option<CostOf<M>>,
    /// Any estimate below this counts.
    ceiling: CostOf<M>,
    /// Whether a state was left out because no path through it costs `max_cost` or less, or because the sum
    /// overflows.
    pub(super) is_cut_short: bool,
    /// Whether a limit or a report of progress has to be looked at for each node.
    is_attended: bool,
    /// The direct loop neither polls the limits, nor reports progress, nor calls the function of `heap_size`.
    may_go_direct: bool,
    /// Whether the lower bound of some start is above 0. Without a bound, the nodes of a layer cost the same.
    has_bound: bool,
    rounds: Rounds<KeyOf<M>>,
}

/// What comes next in a search.
enum Next<W, T> {
    /// A node, and what has been read of its state.
    Expand(Closed<W>, T),
    /// The node at which the search stops, or `None` if no node is open.
    End(Option<Position>),
}

/// What is left of an expansion that a hot loop could not finish.
struct Unfinished<M: Moves> {
    /// A move to this canonical form, which needs more than a hot loop has.
    refused: Option<(M::State, M::Cost)>,
    rest: Option<M::Rest>,
}

impl<'a, S: Clone + Eq + Hash, M: Moves<State = S>, B: FnMut(&S) -> CostOf<M>> BestFirst<'a, M, B> {
    #[inline]
    pub(super) fn new(moves: &'a M, lower_bound: B, sizer: Sizer<S>, meter: &Meter<'_>) -> Self {
        let max_depth = Some(meter.limits.max_depth).filter(|&depth| depth < usize::MAX);
        let max_cost = max_depth.map(Cost::from_depth);
        let is_watched = meter.is_watched() || meter.has_callback();
        Self {
            moves,
            lower_bound,
            sizer,
            max_cost,
            ceiling: max_cost.unwrap_or(Cost::DEAD_END),
            is_cut_short: false,
            is_attended: max_cost.is_some() || is_watched,
            may_go_direct: !is_watched && sizer.0.is_none(),
            has_bound: false,
            rounds: Rounds::new(),
        }
    }

    /// Whether even the cheapest move from a node of this `cost` would pass `max_cost`.
    #[inline(always)]
    pub(super) fn is_at_limit(&self, cost: KeyOf<M>) -> bool {
        self.max_cost.is_some_and(|max_cost| {
            CostOf::<M>::from_key(cost).checked_add(M::Cost::LEAST).is_none_or(|it| it > max_cost)
        })
    }

    pub(super) fn add_start(
        &mut self,
        form: S,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        let (known, upcoming, key) = (nodes.len(), nodes.upcoming(), nodes.key(&form)?);
        let way = Way::to_start(CostOf::<M>::ZERO.key());
        self.relax_aside(Candidate { form, way, key }, nodes, meter)?;
        self.has_bound |= nodes.len() > known + (nodes.upcoming() - upcoming);
        Ok(if nodes.len() > known { Start::Added } else { Start::Dropped })
    }

    /// Closes and expands the open nodes, a layer at a time. Returns the first that `stops_at` accepts, which
    /// is not expanded.
    #[inline]
    pub(super) fn run(
        &mut self,
        mut stops_at: impl FnMut(&S) -> bool,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let stopped = loop {
            let part = match self.suits_direct(nodes) {
                true => self.run_directly(&mut stops_at, nodes, meter),
                false => self.run_in_batches(&mut stops_at, nodes, meter),
            };
            if let Some(stopped) = part.map(ControlFlow::break_value).transpose() {
                break stopped;
            }
        };
        let layer = CostOf::<M>::from_key(nodes.layer());
        meter.complete_depth = layer.depth_below();
        meter.counts.depth = layer.to_depth();
        meter.counts.visited = nodes.len() as u64;
        nodes.confirm_whole().and(stopped)
    }

    /// Whether a batch would not pay.
    #[inline(always)]
    fn suits_direct(&self, nodes: &NodesFor<M, impl Directory<S>>) -> bool {
        // A copy of a state is cheap only if it owns nothing.
        !mem::needs_drop::<S>() && self.may_go_direct && nodes.is_small()
    }

    /// As [`run`](Self::run), up to the next growth of the nodes. The search must [suit that](Self::suits_direct).
    #[inline(never)]
    fn run_directly(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<ControlFlow<Option<Position>>, Stop> {
        loop {
            // A borrow of the state would keep the list of nodes from growing.
            let (node, state) = match self.next(stops_at, true, S::clone, nodes, meter)? {
                Next::Expand(node, state) => (node, state),
                Next::End(end) => return Ok(Break(end)),
            };
            if let Some(unfinished) = self.expand_directly(node, &state, nodes)? {
                return self.finish_expansion(node, unfinished, nodes, meter).map(Continue);
            }
        }
    }

    /// The same for as long as the search does not suit the direct loop.
    #[inline(never)]
    fn run_in_batches(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<ControlFlow<Option<Position>>, Stop> {
        let batch = &mut Batch::new(meter)?;
        loop {
            let node = match self.next(stops_at, false, |_| (), nodes, meter)? {
                Next::Expand(node, ()) => node,
                Next::End(end) => return Ok(Break(end)),
            };
            let unfinished = self.gather(node, batch, nodes)?;
            if self.rounds.is_over() || batch.is_half_full() {
                self.relax_batch(batch, nodes, meter)?;
                if let Some(unfinished) = unfinished {
                    self.finish_expansion(node, unfinished, nodes, meter)?;
                } else if self.suits_direct(nodes) {
                    return Ok(Continue(()));
                }
            }
        }
    }

    /// Takes the next node of the round, or else begins a round. The node is counted as expanded. If the search
    /// `is_quiet`, nobody need be told of a new layer.
    #[inline(always)]
    fn next<T>(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        is_quiet: bool,
        read: impl Fn(&S) -> T,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Next<KeyOf<M>, T>, Stop> {
        if let Some(node) = self.rounds.next_in_round() {
            meter.counts.expanded += 1;
            return Ok(Next::Expand(node, read(nodes.form(node.position))));
        }
        loop {
            let Some(position) = nodes.close_next() else {
                let expanded = meter.counts.expanded;
                let needs_no_list =
                    |most| !self.sorts(most, expanded) && !rounds::may_begin(expanded);
                if is_quiet && nodes.advance_in_place(needs_no_list)
                    || self.next_layer(nodes, meter)?
                {
                    continue;
                }
                return Ok(Next::End(None));
            };
            let (node, form) =
                (Closed { position, cost: nodes.cost(position) }, nodes.form(position));
            let state = read(form);
            if stops_at(form) {
                return Ok(Next::End(Some(position)));
            } else if self.is_attended && !self.attend_to(node, meter)? {
                continue;
            } else if self.rounds.are_due(meter.counts.expanded)
                && let Some(end) = self.fill_round(stops_at, nodes, meter)?
            {
                return Ok(Next::End(Some(end)));
            }
            meter.counts.expanded += 1;
            return Ok(Next::Expand(node, state));
        }
    }

    /// Closes the other nodes of a round. Returns the first that `stops_at` accepts.
    #[inline(never)]
    fn fill_round(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let count = self.rounds.begin(nodes.upcoming());
        nodes.prefetch_upcoming(count + 1, !self.suits_direct(nodes));
        for _ in 0..count {
            let Some(position) = nodes.close_next() else { break };
            let node = Closed { position, cost: nodes.cost(position) };
            if stops_at(nodes.form(position)) {
                return Ok(Some(position));
            } else if !self.is_attended || self.attend_to(node, meter)? {
                self.rounds.add(node);
            }
        }
        Ok(None)
    }

    /// Goes on once the layer has no more open nodes. Returns false if none is left.
    #[inline(always)]
    fn next_layer(
        &mut self,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        let before = nodes.layer();
        if !nodes.advance()? {
            return Ok(false);
        } else if nodes.layer() == before {
            return Ok(true);
        }
        let (size, expanded) = (nodes.upcoming(), meter.counts.expanded);
        self.rounds.begin_layer(size, expanded);
        if self.sorts(size, expanded) {
            nodes.sort_layer()?;
        }
        if self.is_attended
            && let Some(depth) = CostOf::<M>::from_key(nodes.layer()).depth_below()
        {
            meter.complete(depth);
        }
        Ok(true)
    }

    /// Whether a layer of this `size` is sorted, once earlier ones have `expanded` this many nodes.
    #[inline(always)]
    fn sorts(&self, size: usize, expanded: u64) -> bool {
        self.has_bound && size >= LEAST_SORTED && size as u64 >= expanded / SORTED_ONE_IN
    }

    /// Looks at the limits before a `node` is expanded. Returns false if it lies at `max_cost`.
    #[inline(never)]
    fn attend_to(&mut self, node: Closed<KeyOf<M>>, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let is_at_limit = self.is_at_limit(node.cost);
        self.is_cut_short |= is_at_limit;
        meter.note_expanded(u64::from(!is_at_limit));
        meter.poll_before(Call::Expansion).map(|()| !is_at_limit)
    }

    /// The way through `parent` and then one move. `None` if its cost overflows.
    #[inline(always)]
    fn way(parent: Closed<KeyOf<M>>, step: M::Cost) -> Option<Way<KeyOf<M>>> {
        let cost = CostOf::<M>::from_key(parent.cost).checked_add(step.amount())?.key();
        Some(Way::from(parent.position, cost, !M::Cost::IS_UNIFORM && cost == parent.cost))
    }

    /// Relaxes each of a node's moves as it comes, up to one that needs more than the hot loop has.
    #[inline(always)]
    fn expand_directly(
        &mut self,
        node: Closed<KeyOf<M>>,
        state: &S,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) -> Result<Option<Unfinished<M>>, Stop> {
        let (moves, mut refused, mut rest) = (self.moves, None, None);
        moves.draw(
            state,
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if M::IS_CLOSURE || refused.is_none() {
                    let form = moves.rules().canonical(next);
                    if self.try_relax(node, &form, step, nodes).is_some() {
                        return Continue(());
                    }
                    refused = Some((form, step));
                }
                Break(())
            },
        )?;
        Ok(refused.is_some().then_some(Unfinished { refused, rest }))
    }

    /// As [`relax`](Self::relax), for a move from `parent`. `None` if it has met a fault, or would need memory.
    #[inline(always)]
    fn try_relax(
        &mut self,
        parent: Closed<KeyOf<M>>,
        form: &S,
        step: M::Cost,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) -> Option<()> {
        let way = Self::way(parent, step)?;
        match nodes.find_quickly(form)? {
            Found::At(index) => self.improve(Position::at(index), way, nodes),
            Found::Vacant(_) if !nodes.has_room() || self.moves.rules().heap_size(form) > 0 => {
                return None;
            }
            Found::Vacant(vacancy) => {
                if let Some(estimate) = self.estimate(form, way) {
                    nodes.add_in_room(form.clone(), vacancy, way, estimate);
                }
            }
        }
        Some(())
    }

    /// Adds a node's neighbours to the `batch`.
    #[inline(always)]
    fn gather(
        &self,
        node: Closed<KeyOf<M>>,
        batch: &mut Batch<S, KeyOf<M>>,
        nodes: &NodesFor<M, impl Directory<S>>,
    ) -> Result<Option<Unfinished<M>>, Stop> {
        let rules = self.moves.rules();
        let parent = nodes.form(nodes.parent_of(node.position).unwrap_or(node.position));
        let (mut refused, mut rest) = (None, None);
        self.moves.draw(
            nodes.form(node.position),
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if !M::IS_CLOSURE && batch.is_full() {
                    return Break(());
                }
                let form = rules.canonical(next);
                let Some(way) = Self::way(node, step) else {
                    refused = Some((form, step));
                    batch.close();
                    return Break(());
                };
                // A move back to the parent is never a cheaper way there.
                let is_wanted = !is_cheap::<S>() || form != *parent;
                let heap = self.sizer.heap_in_transit(&form, rules);
                batch.offer(Candidate { form, way, key: 0 }, heap, is_wanted);
                if batch.is_full() { Break(()) } else { Continue(()) }
            },
        )?;
        Ok(batch.is_full().then_some(Unfinished { refused, rest }))
    }

    #[inline(never)]
    fn relax_batch(
        &mut self,
        batch: &mut Batch<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        nodes.sift(batch)?;
        for candidate in batch.drain()? {
            self.relax(candidate, nodes, meter)?;
        }
        Ok(())
    }

    /// Relaxes the moves of a node that a hot loop did not take. A `State` impl begins again, and the moves that
    /// it repeats change nothing.
    #[cold]
    #[inline(never)]
    fn finish_expansion(
        &mut self,
        node: Closed<KeyOf<M>>,
        unfinished: Unfinished<M>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Unfinished { refused, mut rest } = unfinished;
        let (moves, state) = (self.moves, nodes.form(node.position).clone());
        let mut take = |form, step| match Self::way(node, step) {
            Some(way) => {
                let key = nodes.key(&form)?;
                self.relax_aside(Candidate { form, way, key }, nodes, meter)
            }
            None => {
                self.is_cut_short = true;
                poll_before_bound(meter)
            }
        };
        // `emit` cannot fail, so an error waits here.
        let mut taken = refused.map_or(Ok(()), |(form, step)| take(form, step));
        let drawn = moves.draw(&state, &mut rest, Quota::ALL, |next, step| {
            if taken.is_ok() {
                taken = take(moves.rules().canonical(next), step);
            }
            if taken.is_ok() { Continue(()) } else { Break(()) }
        });
        taken.and(drawn.map(drop))
    }

    /// As [`relax`](Self::relax), outside the hot loops.
    #[inline(never)]
    fn relax_aside(
        &mut self,
        candidate: Candidate<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.relax(candidate, nodes, meter)
    }

    /// Opens the `candidate`'s node, if this way there is the first or a cheaper one, and may lead to a goal.
    #[inline(always)]
    fn relax(
        &mut self,
        candidate: Candidate<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if self.is_attended {
            poll_before_bound(meter)?;
        }
        let Candidate { form, way, key } = candidate;
        match nodes.find(&form, key)? {
            Found::At(index) => self.improve(Position::at(index), way, nodes),
            Found::Vacant(vacancy) => {
                if let Some(estimate) = self.estimate(&form, way) {
                    let heap = self.sizer.heap_of(&form, self.moves.rules());
                    nodes.add(form, heap, vacancy, way, estimate, meter)?;
                    meter.counts.visited = nodes.len() as u64;
                }
            }
        }
        Ok(())
    }

    /// Opens a node again, if this `way` there is a cheaper one.
    #[inline(always)]
    fn improve(
        &mut self,
        position: Position,
        way: Way<KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) {
        if nodes.is_rival(position, way) {
            self.weigh_rival(position, way, nodes);
        }
    }

    /// Most ways are no rivals, and the loop that passes over those is quicker without this in it.
    #[inline(never)]
    fn weigh_rival(
        &mut self,
        position: Position,
        way: Way<KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) {
        if nodes.contest(position, way)
            && let Some(estimate) = self.estimate(nodes.form(position), way)
        {
            nodes.improve(position, way, estimate);
        }
    }

    /// The least that a path to a goal can cost, if it reaches `form` by this `way`. `None` if no such path counts.
    #[inline(always)]
    fn estimate(&mut self, form: &S, way: Way<KeyOf<M>>) -> Option<KeyOf<M>> {
        let left = (self.lower_bound)(form);
        let estimate = CostOf::<M>::from_key(way.cost).checked_add(left);
        if estimate.is_some_and(|it| it < self.ceiling) {
            return estimate.map(Cost::key);
        }
        raw::seldom();
        if left == Cost::DEAD_END {
            return None;
        }
        let estimate = estimate.filter(|&it| it <= self.ceiling);
        self.is_cut_short |= estimate.is_none();
        estimate.map(Cost::key)
    }
}

#[cold]
#[inline(never)]
fn poll_before_bound(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::LowerBound)
}
